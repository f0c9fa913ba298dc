/* Tasks. The first argument names the case, and the second is its size. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) static

FUNCTION long fibonacci(int n)
{
    long a, b;
    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    {
        b = fibonacci(n - 2);
#pragma omp taskyield
    }
#pragma omp taskwait
    return a + b;
}

FUNCTION void nap(void)
{
    usleep(100000);
}

/* A team of one, so that nothing is left to wait for but the tasks that the thread runs itself. */
FUNCTION void naps(void)
{
#pragma omp task
    {
#pragma omp task
        nap();
#pragma omp taskwait
    }
#pragma omp taskwait
}

FUNCTION long with_inner_team(int depth)
{
    long leaves = depth == 0;
    if (depth > 0) {
#pragma omp parallel num_threads(2) shared(leaves)
#pragma omp task shared(leaves)
        __atomic_fetch_add(&leaves, with_inner_team(depth - 1), __ATOMIC_RELAXED);
    }
    return leaves;
}

FUNCTION long cancelled(void)
{
    long reached = 0;
#pragma omp taskgroup
    for (int i = 0; i < 20; i++) {
#pragma omp task shared(reached) depend(inout : reached)
        {
            reached++;
#pragma omp cancel taskgroup
        }
    }
    return reached;
}

FUNCTION void cancelled_worksharing(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1000; i++) {
#pragma omp cancel for
        }
#pragma omp sections
        {
#pragma omp section
            {
#pragma omp cancel sections
            }
        }
        fibonacci(0);
#ifndef __clang__ /* LLVM 14 hangs here now and then, with or without us. */
#pragma omp cancel parallel
#pragma omp barrier
#endif
    }
}

int main(int argc, char **argv)
{
    const char *name = argv[1];
    int size = argc > 2 ? atoi(argv[2]) : 0;
    long result = 0;
    if (strcmp(name, "outside") == 0) {
        result = fibonacci(size);
    } else if (strcmp(name, "nested") == 0) {
        omp_set_max_active_levels(2);
        result = with_inner_team(size);
    } else {
#pragma omp parallel num_threads(strcmp(name, "naps") == 0 ? 1 : 3)
#pragma omp single
        if (strcmp(name, "naps") == 0)
            naps();
        else
            result = strcmp(name, "cancel") == 0 ? cancelled() : fibonacci(size);
    }
    if (strcmp(name, "cancel") == 0)
        cancelled_worksharing();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", strcmp(name, "memory") == 0 ? usage.ru_maxrss : result);
    return 0;
}
