/* Times a piece of work in turns with two bare reads of the clock, so that noise hits both alike. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

#define UNMEASURED __attribute__((no_instrument_function, unused))
#define TURNS 101

UNMEASURED static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

UNMEASURED static int ascending(const void *one, const void *other)
{
    return (*(double *)one > *(double *)other) - (*(double *)one < *(double *)other);
}

/* Runs `work`, which is `units` of something, TURNS times. If `prints`, prints the median time of
   a unit and of two reads, and the number of units. */
UNMEASURED static void time_in_turns(void (*work)(void), long units, int prints)
{
    double unit[TURNS], reads[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        double began = nanoseconds();
        for (int i = 0; i < 10000; i++)
            __asm__ volatile("" : : "r"(__rdtsc()), "r"(__rdtsc()));
        double between = nanoseconds();
        work();
        unit[turn] = (nanoseconds() - between) / units;
        reads[turn] = (between - began) / 10000;
    }
    qsort(unit, TURNS, sizeof *unit, ascending);
    qsort(reads, TURNS, sizeof *reads, ascending);
    if (prints)
        printf("%f %f %ld\n", unit[TURNS / 2], reads[TURNS / 2], TURNS * units);
}
