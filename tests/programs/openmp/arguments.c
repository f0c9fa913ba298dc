/* Constructs for which GCC passes arguments on the stack, or lets its runtime use their data. */
#include <stdio.h>

#define ONCE(i) for (int i = 0; i < 1; i++)

static volatile unsigned long long ten = 10;

int main(void)
{
    long in_tasks = 0, wide = 0, ordered = 0, chain[10] = {0}, in_team = 0, looped = 0;
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic) reduction(task, + : in_tasks)
        for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : in_tasks)
            in_tasks += i;
        }
#pragma omp for schedule(guided, 2) reduction(task, + : wide)
        for (unsigned long long i = 0; i < ten; i++)
            wide += i;
#pragma omp for ordered schedule(dynamic, 2)
        for (unsigned long long i = 0; i < ten; i++) {
#pragma omp ordered
            ordered += i;
        }
#pragma omp for ordered(7) schedule(runtime)
        for (int i = 1; i < 10; i++)
            ONCE(a) ONCE(b) ONCE(c) ONCE(d) ONCE(e) ONCE(f) {
#pragma omp ordered depend(sink : i - 1, a, b, c, d, e, f)
                chain[i] = chain[i - 1] + i;
#pragma omp ordered depend(source)
            }
#pragma omp single
#pragma omp taskloop num_tasks(7) shared(looped)
        for (int i = 0; i < 100; i++)
            __atomic_fetch_add(&looped, i, __ATOMIC_RELAXED);
    }
#pragma omp parallel num_threads(2) reduction(task, + : in_team)
#pragma omp single
    for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : in_team)
        in_team += i;
    }
    printf("%ld %ld %ld %ld %ld %ld\n", in_tasks, wide, ordered, chain[9], in_team, looped);
    return 0;
}
