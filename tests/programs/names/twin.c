/* The tests know the line numbers. */
#include <stdio.h>

static __attribute__((noinline)) int twin(int a, int b)
{
    return printf("%d, %d\n", b, a);
}

__attribute__((noinline)) int other(int n) { return twin(n, 9) + 1; }
