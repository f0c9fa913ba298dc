/* Preloaded, it makes CLOCK_MONOTONIC_RAW run SKEW_PERCENT fast and SKEW_SECONDS ahead. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long long number(const char *name)
{
    const char *text = getenv(name);
    return text ? atoll(text) : 0;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    const long long second = 1000000000;
    int result = syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_MONOTONIC_RAW) {
        long long now = time->tv_sec * second + time->tv_nsec;
        now += (__int128)now * number("SKEW_PERCENT") / 100 + number("SKEW_SECONDS") * second;
        *time = (struct timespec){now / second, now % second};
    }
    return result;
}
