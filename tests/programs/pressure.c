/* The attribute lets GCC keep values in any register that it believes the callee to leave alone. */
#include <stdio.h>

#define TUNED __attribute__((noinline, optimize("O3")))

volatile long v[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};

static TUNED long next(long x) { return x + 1; }

TUNED long mix(void)
{
    long a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5];
    long g = v[6], h = v[7], i = v[8], j = v[9], k = v[10], l = v[11];
    return (((((next(v[12]) * a ^ b) * c ^ d) * e ^ f) * g ^ h) * i ^ j) * k ^ l;
}

int main(void)
{
    printf("%ld\n", mix());
    printf("%ld\n", mix());
    return 0;
}
