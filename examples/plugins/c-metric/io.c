/* A metric plugin with several metrics and wildcards: what the process has written, from Linux's
   /proc/self/io. It is read by the main thread, and may have no value to give. */
#define _POSIX_C_SOURCE 200809L
#include <fcntl.h>
#include <fnmatch.h>
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SOURCE "/proc/self/io"

static const struct {
    char *name, *description, *unit, *key;
} metrics[] = {
    {"written_bytes", "Bytes passed to write and its kin", "bytes", "wchar:"},
    {"write_calls", "Calls of write and its kin", "#", "syscw:"},
};
enum { COUNT = sizeof metrics / sizeof *metrics };

static int32_t initialize(void) {
    if (access(SOURCE, R_OK) == 0)
        return 0;
    perror("io plugin: " SOURCE);
    return 1;
}

static void finalize(void) {}

/* The host frees the list and the names. The entry after the last has a NULL name. */
static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *pattern) {
    SCOREP_Metric_Plugin_MetricProperties *list = calloc(COUNT + 1, sizeof *list), *next = list;
    for (int i = 0; list && i < COUNT; i++)
        if (fnmatch(pattern, metrics[i].name, 0) == 0)
            *next++ = (SCOREP_Metric_Plugin_MetricProperties){
                .name = strdup(metrics[i].name),
                .description = metrics[i].description,
                .unit = metrics[i].unit,
                .mode = SCOREP_METRIC_MODE_ACCUMULATED_START,
                .value_type = SCOREP_METRIC_VALUE_UINT64,
                .base = SCOREP_METRIC_BASE_DECIMAL,
            };
    return list;
}

static int32_t add_counter(char *name) {
    for (int i = 0; i < COUNT; i++)
        if (strcmp(name, metrics[i].name) == 0)
            return i;
    return -1;
}

/* No stdio and no malloc: a measured function may be a signal handler. */
static bool get_optional_value(int32_t id, uint64_t *value) {
    char text[512] = {0};
    int file = open(SOURCE, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, metrics[id].key) : NULL;
    close(file);
    if (line)
        *value = strtoull(line + strlen(metrics[id].key), NULL, 10);
    return line != NULL;
}

SCOREP_METRIC_PLUGIN_ENTRY(io) {
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = SCOREP_METRIC_PLUGIN_VERSION,
        .run_per = SCOREP_METRIC_PER_PROCESS,
        .sync = SCOREP_METRIC_SYNC,
        .delta_t = 0, /* At every entry and exit. More ticks make it cheaper and less exact. */
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_optional_value = get_optional_value,
    };
}
