/* Empty parallel regions of two threads. */
#include "timing.h"

#define REGIONS 1000

static void fork_and_join(void)
{
    for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
}

int main(void)
{
    time_in_turns(fork_and_join, REGIONS, 1);
    return 0;
}
