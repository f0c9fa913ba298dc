/* A metric plugin: the processor time of each thread, read at every entry and exit. */
#define _POSIX_C_SOURCE 200809L
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Once in each process. Anything but 0 switches the plugin off. */
static int32_t initialize(void) { return 0; }

static void finalize(void) {}

/* Turns one word of SCOREP_METRIC_{{NAME}} into a list of metrics that ends with a NULL name.
   The host frees the list and the names. */
static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token) {
    SCOREP_Metric_Plugin_MetricProperties *list = calloc(2, sizeof *list);
    if (list && (!strcmp(token, "cpu_time") || !strcmp(token, "*")))
        list[0] = (SCOREP_Metric_Plugin_MetricProperties){
            .name = strdup("cpu_time"),
            .description = "Processor time of the thread",
            .mode = SCOREP_METRIC_MODE_ACCUMULATED_START,
            .value_type = SCOREP_METRIC_VALUE_UINT64,
            .base = SCOREP_METRIC_BASE_DECIMAL,
            .exponent = -9,
            .unit = "s",
        };
    return list;
}

/* On each thread, for each metric. Returns the id that reads will bring, or -1. */
static int32_t add_counter(char *name) { return strcmp(name, "cpu_time") ? -1 : 0; }

/* At every entry and exit, on any thread: keep it short. */
static uint64_t get_current_value(int32_t id) {
    (void)id;
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

SCOREP_METRIC_PLUGIN_ENTRY({{name}}) {
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = SCOREP_METRIC_PLUGIN_VERSION,
        .run_per = SCOREP_METRIC_PER_THREAD,
        .sync = SCOREP_METRIC_STRICTLY_SYNC,
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_current_value = get_current_value,
    };
}
