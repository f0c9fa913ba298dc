/* A plugin that each host asks at the end. "power" was 42 W throughout, and "energy" is 1000 J. */
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdlib.h>
#include <string.h>

static uint64_t (*now)(void);
static uint64_t start;

static int32_t initialize(void)
{
    return 0;
}

static void finalize(void) {}

static void set_clock(uint64_t (*clock)(void))
{
    now = clock;
}

static SCOREP_Metric_Plugin_MetricProperties *describe(char *name)
{
    SCOREP_Metric_Plugin_MetricProperties *list = calloc(2, sizeof *list);
    int is_power = strcmp(name, "power") == 0;
    list->name = strdup(name);
    list->unit = strdup(is_power ? "W" : "J");
    list->mode = is_power ? SCOREP_METRIC_MODE_ABSOLUTE_POINT : SCOREP_METRIC_MODE_ACCUMULATED_START;
    list->value_type = SCOREP_METRIC_VALUE_UINT64;
    list->base = SCOREP_METRIC_BASE_DECIMAL;
    return list;
}

static int32_t add(char *name)
{
    start = now();
    return strcmp(name, "power") == 0;
}

static uint64_t samples(int32_t is_power, SCOREP_MetricTimeValuePair **list)
{
    *list = calloc(2, sizeof **list);
    (*list)[0] = (SCOREP_MetricTimeValuePair){start, is_power ? 42 : 0};
    (*list)[1] = (SCOREP_MetricTimeValuePair){now(), is_power ? 42 : 1000};
    return 2;
}

SCOREP_METRIC_PLUGIN_ENTRY(meter)
{
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = SCOREP_METRIC_PLUGIN_VERSION,
        .run_per = SCOREP_METRIC_PER_HOST,
        .sync = SCOREP_METRIC_ASYNC,
        .initialize = initialize,
        .finalize = finalize,
        .set_clock_function = set_clock,
        .get_event_info = describe,
        .add_counter = add,
        .get_all_values = samples,
    };
}
