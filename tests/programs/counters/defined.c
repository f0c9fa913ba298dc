/* Software-defined events, which are registered only once main runs, and withdrawn before it ends. */
#include <pthread.h>
#include <sde_lib.h>

#include "work.h"

static long long steps, depth;

KEEP void step(int count) { steps += count; }

KEEP void *worker(void *unused) {
    step(5);
    return unused;
}

KEEP void *idler(void *unused) { return unused; }

int main(void) {
    papi_handle_t app = papi_sde_init("app");
    papi_sde_register_counter(app, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &steps);
    papi_sde_register_counter(app, "depth", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long, &depth);
    depth = 9;
    step(40);
    step(2);
    touch(200);
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    pthread_join(thread, 0);
    papi_sde_shutdown(app);
    pthread_create(&thread, 0, idler, 0);
    return pthread_join(thread, 0);
}
