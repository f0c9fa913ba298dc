/* Every kind of argument and result, through first and later visits. */
#include "keep.h"
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>

typedef double wide __attribute__((vector_size(32)));
struct pair { long first, second; };

KEEP long integers(long a, long b, long c, long d, long e, long f, long g)
{
    return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f + 1000000 * g;
}

KEEP double reals(double a, double b, double c, double d, double e, double f, double g, double h)
{
    return a + 2 * b + 4 * c + 8 * d + 16 * e + 32 * f + 64 * g + 128 * h;
}

KEEP double variadic(int count, ...)
{
    va_list list;
    double sum = 0;
    va_start(list, count);
    while (count--)
        sum += va_arg(list, double);
    va_end(list);
    return sum;
}

KEEP wide vectors(wide a, wide b) { return a * b; }
KEEP long double complex extended(long double x) { return x + 2 * x * I; }
KEEP struct pair pair(long x) { return (struct pair){x, -x}; }
KEEP int keeps_errno(void) { return errno; }

int main(void)
{
    printf("%d\n", errno);
    for (volatile int i = 1; i <= 3; i++) {
        wide product = vectors((wide){i, 2, 3, 4}, (wide){5, 6, 7, i});
        long double complex z = extended(i);
        struct pair p = pair(i);
        errno = 70 + i;
        int kept = keeps_errno();
        printf("%ld %g %g ", integers(i, 2, 3, 4, 5, 6, 7), reals(i, 2, 3, 4, 5, 6, 7, 8), variadic(2, 1.0 * i, 2.0));
        printf("%g %g %g %g ", product[0], product[1], product[2], product[3]);
        printf("%Lg %Lg %ld %ld %d\n", creall(z), cimagl(z), p.first, p.second, kept);
    }
    printf("%d\n", fetestexcept(FE_ALL_EXCEPT));
    return 0;
}
