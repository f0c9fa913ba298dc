/* With -DPLUGIN, a metric whose read sleeps, which is a cancellation point, and then needs memory
   that `finalize` unmaps. Else a program whose second thread is nearly always in such a read. */
#include <unistd.h>

#ifdef PLUGIN
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static volatile uint64_t *reads;

static int32_t initialize(void)
{
    reads = mmap(0, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return 0;
}

static void finalize(void)
{
    munmap((void *)reads, 8);
    usleep(100000);
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    SCOREP_Metric_Plugin_MetricProperties *all = calloc(2, sizeof *all);
    all->name = strdup(token);
    return all;
}

static int32_t add_counter(char *name) { return 0; }
static uint64_t get_current_value(int32_t id) { return usleep(20000), ++*reads; }

SCOREP_METRIC_PLUGIN_ENTRY(slow)
{
    return (SCOREP_Metric_Plugin_Info){.initialize = initialize, .finalize = finalize, .get_event_info = get_event_info,
                                       .add_counter = add_counter, .get_current_value = get_current_value};
}
#else
#include "../keep.h"
#include <pthread.h>
#include <stdio.h>

static volatile int has_stepped;

KEEP void step(void) { has_stepped = 1; }

KEEP void *run(void *unused)
{
    for (;;) {
        step();
        pthread_testcancel();
    }
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, 0, run, 0);
    while (!has_stepped)
        usleep(7000);
    if (*argv[1] == 'c' && (pthread_cancel(thread) || pthread_join(thread, 0)))
        return 1;
    puts("done");
    return 0;
}
#endif
