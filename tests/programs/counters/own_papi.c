/* Counts with PAPI itself, shuts it down, and works on. */
#include <papi.h>
#include <pthread.h>
#include <stdio.h>

#include "work.h"

KEEP void *worker(void *unused) {
    touch(300);
    return unused;
}

int main(void) {
    int set = PAPI_NULL;
    long long faults = 0;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT) return 1;
    if (PAPI_create_eventset(&set) || PAPI_add_named_event(set, "perf::PAGE-FAULTS")) return 2;
    if (PAPI_start(set)) return 3;
    touch(500);
    if (PAPI_stop(set, &faults)) return 4;
    printf("%lld hundred\n", faults / 100);
    PAPI_shutdown();
    touch(500);
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    return pthread_join(thread, 0);
}
