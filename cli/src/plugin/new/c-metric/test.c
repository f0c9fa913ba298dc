/* Calls the plugin as a measurement would. */
#undef NDEBUG
#include <assert.h>
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdlib.h>
#include <time.h>

SCOREP_METRIC_PLUGIN_ENTRY({{name}});

int main(void) {
    SCOREP_Metric_Plugin_Info plugin = SCOREP_MetricPlugin_{{name}}_get_info();
    assert(plugin.initialize() == 0);

    char known[] = "cpu_time", unknown[] = "other";
    SCOREP_Metric_Plugin_MetricProperties *none = plugin.get_event_info(unknown);
    SCOREP_Metric_Plugin_MetricProperties *metrics = plugin.get_event_info(known);
    assert(!none[0].name && metrics[0].name && !metrics[1].name);
    int32_t id = plugin.add_counter(metrics[0].name);
    assert(id >= 0);

    uint64_t before = plugin.get_current_value(id);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 50;) {
    }
    assert(plugin.get_current_value(id) - before >= 19000000);

    plugin.finalize();
    free(metrics[0].name);
    free(metrics);
    free(none);
}
