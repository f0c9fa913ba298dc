/* Loops, sections, single and master, in a team of two and outside any. Also valid C++. */
#include <stdio.h>

static long total;
static volatile unsigned long long four = 4;

__attribute__((noinline)) static void work(long amount)
{
    __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void loops(void)
{
#pragma omp for schedule(static)
    for (int i = 0; i < 4; i++)
        work(i);
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 4; i++)
        work(i);
#pragma omp for schedule(guided)
    for (unsigned long long i = 0; i < four; i++)
        work(i);
#pragma omp for schedule(runtime) ordered
    for (int i = 0; i < 4; i++) {
#pragma omp ordered
        work(i);
    }
    work(1);
}

__attribute__((noinline)) static void doacross(void)
{
#pragma omp for schedule(static, 1) ordered(2)
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 2; j++) {
#pragma omp ordered depend(sink : i - 1, j)
            work(i);
#pragma omp ordered depend(source)
        }
    work(1);
}

__attribute__((noinline)) static void blocks(void)
{
    int copied = 0;
#pragma omp sections
    {
#pragma omp section
        work(1);
#pragma omp section
        work(2);
    }
#pragma omp single nowait
    work(3);
#pragma omp single copyprivate(copied)
    {
        work(4);
        copied = 100;
    }
#pragma omp master
    work(5);
    work(copied);
}

__attribute__((noinline)) static void combined(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(2)
    for (int i = 0; i < 4; i++)
        work(i);
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        work(1);
#pragma omp section
        work(2);
    }
}

int main(void)
{
#pragma omp parallel num_threads(2)
    {
        loops();
        doacross();
        blocks();
    }
    combined();
    loops();
    blocks();
    printf("%ld\n", total);
    return 0;
}
