/* The tests know the line numbers. */
#include <stdio.h>

int other(int n);

static __attribute__((noinline)) int
twin(int a, int b)
{
    return printf("%d %d\n", a, b);
}

/* gcc inlines the test into callers, and calls the rest as split.part.0. */
int split(int n)
{
    if (__builtin_expect(n < 1, 1))
        return 0;
    for (int i = 0; i < n; i++)
        printf("%d", i), printf("a%d", i), printf("b%d", i), printf("c%d", i), printf("d%d", i);
    return puts("");
}

static int (*volatile indirect)(int) = split;

#ifdef WIDE
__attribute__((target_clones("avx2", "default")))
#endif
int wide(int n) { return n + 1; }

int main(int argc, char **argv)
{
    (void)argv;
    twin(argc, 7);
    twin(argc, 8);
    other(argc);
    split(argc);
    split(argc + 1);
    indirect(argc);
    return wide(-argc);
}
