/* The less usual ways into a runtime. Each calls `work` twelve times. */
#include "keep.h"
#include <stdio.h>

KEEP int work(int i) { return i + (*(volatile int *)&i & 0); }

KEEP int dynamic(void)
{
    static int results[12];
#pragma omp parallel for schedule(dynamic, 2) num_threads(3)
    for (int i = 0; i < 12; i++)
        results[i] = work(i);
    return results[11];
}

KEEP int sections(void)
{
    int a = 0, b = 0;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        for (int i = 0; i < 6; i++)
            a += work(i);
#pragma omp section
        for (int i = 0; i < 6; i++)
            b += work(2 * i);
    }
    return a + b;
}

KEEP int tasks(void)
{
    int sum = 0;
#pragma omp parallel reduction(task, + : sum) num_threads(2)
#pragma omp master
    for (int i = 0; i < 12; i++) {
#pragma omp task in_reduction(+ : sum)
        sum += work(i);
    }
    return sum;
}

KEEP int changing_sizes(void)
{
    int sum = 0;
    for (int i = 0; i < 4; i++) {
#pragma omp parallel num_threads(i % 2 ? 5 : 1) reduction(+ : sum)
        sum += work(1);
    }
    return sum;
}

KEEP int nested(void)
{
    int sum = 0;
    for (int i = 0; i < 3; i++) {
#pragma omp parallel num_threads(2) reduction(+ : sum)
#pragma omp parallel num_threads(2) reduction(+ : sum)
        sum += work(1);
    }
    return sum;
}

int main(void)
{
    printf("%d ", dynamic());
    printf("%d ", sections());
    printf("%d ", tasks());
    printf("%d ", changing_sizes());
    printf("%d\n", nested());
    return 0;
}
