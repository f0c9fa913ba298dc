/* Inner teams that take each other's workers as soon as those are free, and then a league. */
#include "keep.h"
#include <omp.h>

KEEP void work(void) { __asm__ volatile(""); }

KEEP void odd(void)
{
#pragma omp parallel num_threads(3)
    work();
}

KEEP void even(void)
{
#pragma omp parallel num_threads(3)
    work();
}

KEEP void league(void)
{
#pragma omp teams num_teams(2) thread_limit(1)
    work();
}

int main(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(4)
    for (int i = 0; i < 500; i++)
        omp_get_thread_num() % 2 ? odd() : even();
    league();
    return 0;
}
