/* The tests know the line numbers. */
#include <stdio.h>

static __attribute__((noinline)) int twin(int a, int b)
{
    return printf("two %d %d", b, a);
}

int shadow(int n) { return twin(n, 8) + 1; }
