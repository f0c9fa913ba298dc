/* The tests know the line numbers. */
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline)) int
twin(int a, int b)
{
    return printf("one %d %d", a, b);
}

/* Becomes a clone, and shares its name with a global function. */
static __attribute__((noinline)) int shadow(int a, int b)
{
    return printf("static %d %d", a, b);
}

static inline int later(int n);

int split(int n)
{
    if (__builtin_expect(n < 1, 1))
        return 0;
    for (int i = 0; i < n; i++) {
        printf("%d", i), printf("a%d", i), printf("b%d", i), printf("c%d", i), printf("d%d", i);
        if (i == 99)
            abort();
    }
    return later(n);
}

static inline int later(int n)
{
    return n * puts("x") + 1;
}

int use_(int n) { return twin(n, 7) + shadow(n, 3) + split(n) + split(n + 1); }

int __use_alias(int n) __attribute__((alias("use_")));
int a_weak_alias(int n) __attribute__((weak, alias("use_")));

__attribute__((noinline)) void *return_address(void) { return __builtin_return_address(0); }

static inline __attribute__((always_inline)) void *inlined(void)
{
    void *volatile address = return_address();
    return address;
}

void *call_site(void) { return inlined(); }
