#include "keep.h"
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static double values[100];

KEEP void work(int i) { values[i]++; }
KEEP void nap(int milliseconds) { usleep(1000 * milliseconds); }

KEEP void phases(void)
{
#pragma omp parallel num_threads(3)
    {
#pragma omp for
        for (int i = 0; i < 99; i++)
            work(i);
        work(omp_get_thread_num());
#pragma omp barrier
        work(omp_get_thread_num());
    }
}

KEEP void unbalanced(void)
{
#pragma omp parallel num_threads(3)
    nap(omp_get_thread_num() == 1 ? 300 : 1);
}

int main(void)
{
    phases();
    phases();
    unbalanced();
    nap(600);
    printf("%g\n", values[0]);
    return 0;
}
