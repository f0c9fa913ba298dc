/* A metric plugin and a substrate plugin, both called `idle`, that do as little as they can. */
#include <scorep/SCOREP_MetricPlugins.h>
#include <scorep/SCOREP_SubstratePlugins.h>
#include <string.h>

static void nothing(void) {}
static int32_t initialize(void) { return 0; }
static int32_t add_counter(char *name) { return !name; }
static uint64_t get_current_value(int32_t id) { return id; }

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    SCOREP_Metric_Plugin_MetricProperties *all = calloc(2, sizeof *all);
    all->name = strdup(token);
    return all;
}

SCOREP_METRIC_PLUGIN_ENTRY(idle)
{
    return (SCOREP_Metric_Plugin_Info){.initialize = initialize, .finalize = nothing, .get_event_info = get_event_info,
                                       .add_counter = add_counter, .get_current_value = get_current_value};
}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions)
{
    static SCOREP_Substrates_Callback tables[SCOREP_SUBSTRATES_NUM_MODES][SCOREP_SUBSTRATES_NUM_EVENTS] = {
        {[SCOREP_EVENT_ENTER_REGION] = nothing, [SCOREP_EVENT_EXIT_REGION] = nothing}};
    *functions = tables[mode];
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(idle)
{
    return (SCOREP_SubstratePluginInfo){.get_event_functions = get_event_functions};
}
