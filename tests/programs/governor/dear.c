/* A metric whose read takes microseconds, and a substrate for Score-P that hears of entries. */
#include <scorep/SCOREP_MetricPlugins.h>
#include <scorep/SCOREP_SubstratePlugins.h>
#include <stdlib.h>
#include <string.h>

static int32_t initialize(void) { return 0; }
static void finalize(void) {}
static int32_t add_counter(char *name) { return !name; }

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token) {
    SCOREP_Metric_Plugin_MetricProperties *all = calloc(2, sizeof *all);
    all->name = strdup(token);
    return all;
}

static uint64_t read_slowly(int32_t id) {
    static volatile uint64_t sum;
    for (int i = 0; i < 40000; i++) sum += id + 1;
    return sum;
}

SCOREP_METRIC_PLUGIN_ENTRY(dear) {
    return (SCOREP_Metric_Plugin_Info){
        .plugin_version = SCOREP_METRIC_PLUGIN_VERSION,
        .run_per = SCOREP_METRIC_PER_THREAD,
        .sync = SCOREP_METRIC_STRICTLY_SYNC,
        .initialize = initialize,
        .finalize = finalize,
        .get_event_info = get_event_info,
        .add_counter = add_counter,
        .get_current_value = read_slowly,
    };
}

static void on_enter(void) {}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **table) {
    *table = calloc(SCOREP_SUBSTRATES_NUM_EVENTS, sizeof **table);
    if (mode == SCOREP_SUBSTRATES_RECORDING_ENABLED) (*table)[SCOREP_EVENT_ENTER_REGION] = on_enter;
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(dear) {
    return (SCOREP_SubstratePluginInfo){
        .plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION,
        .get_event_functions = get_event_functions,
    };
}
