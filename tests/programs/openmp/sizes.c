/* Teams of changing sizes, the same team many times, and nested teams. */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

static int shares;

__attribute__((noinline)) static void team_of(int size)
{
#pragma omp parallel num_threads(size)
    __atomic_fetch_add(&shares, 1, __ATOMIC_RELAXED);
}

/* The third thread's barrier ends with its own team, and not with any of those that follow. */
__attribute__((noinline)) static void left_out(void)
{
    team_of(3);
    usleep(300000);
    for (int i = 0; i < 100; i++)
        team_of(1);
    for (int i = 0; i < 70; i++)
        team_of(2);
}

int main(void)
{
    left_out();
    for (int i = 0; i < 12; i++)
        team_of(1 + i % 4);
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 5; i++)
        team_of(2 + i % 2);
    printf("%d\n", shares);
    return 0;
}
