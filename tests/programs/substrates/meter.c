/* A metric plugin, NAME, of the synchronicity SYNC and the scope PER. Its one metric is always VALUE. */
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdlib.h>
#include <string.h>

#ifndef PER
#define PER SCOREP_METRIC_PER_THREAD
#endif
#define ENTRY(name) SCOREP_METRIC_PLUGIN_ENTRY(name)

static uint64_t (*now)(void);

static int32_t initialize(void) { return 0; }
static void finalize(void) {}
static int32_t add_counter(char *name) { return 0; }
static void set_clock(uint64_t (*clock)(void)) { now = clock; }
static uint64_t current(int32_t id) { return VALUE; }
static bool optional(int32_t id, uint64_t *value) { return *value = VALUE; }

static uint64_t samples(int32_t id, SCOREP_MetricTimeValuePair **all)
{
    *all = malloc(sizeof **all);
    **all = (SCOREP_MetricTimeValuePair){now(), VALUE};
    return 1;
}

static SCOREP_Metric_Plugin_MetricProperties *describe(char *token)
{
    SCOREP_Metric_Plugin_MetricProperties *all = calloc(2, sizeof *all);
    all->name = strdup(token);
    all->value_type = SCOREP_METRIC_VALUE_UINT64;
    return all;
}

ENTRY(NAME)
{
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = SCOREP_METRIC_PLUGIN_VERSION, .run_per = PER, .sync = SYNC,
        .initialize = initialize, .finalize = finalize, .get_event_info = describe, .add_counter = add_counter,
        .get_current_value = current, .get_optional_value = optional, .get_all_values = samples,
        .set_clock_function = set_clock};
}
