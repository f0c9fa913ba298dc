/* A substrate plugin: counts each process's visits, and leaves the count in the experiment directory. */
#include <scorep/SCOREP_SubstratePlugins.h>
#include <stdatomic.h>
#include <stdio.h>

static const SCOREP_SubstratePluginCallbacks *host;
static atomic_ullong visits;

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t size) {
    (void)size;
    host = callbacks;
}

/* On every thread at once. With many threads, count per location: see SCOREP_Location_SetData. */
static void enter(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region,
                  uint64_t *metrics) {
    (void)location, (void)time, (void)region, (void)metrics;
    atomic_fetch_add_explicit(&visits, 1, memory_order_relaxed);
}

/* Events that are left NULL cost nothing. */
static uint32_t get_event_functions(SCOREP_Substrates_Mode mode,
                                    SCOREP_Substrates_Callback **functions) {
    static SCOREP_Substrates_Callback tables[SCOREP_SUBSTRATES_NUM_MODES][SCOREP_SUBSTRATES_NUM_EVENTS] = {
        [SCOREP_SUBSTRATES_RECORDING_ENABLED][SCOREP_EVENT_ENTER_REGION] = (SCOREP_Substrates_Callback)enter,
    };
    *functions = tables[mode];
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

static bool get_requirement(SCOREP_Substrates_RequirementFlag flag) {
    return flag == SCOREP_SUBSTRATES_REQUIREMENT_CREATE_EXPERIMENT_DIRECTORY;
}

/* On every rank, when the program has ended. */
static void write_data(void) {
    const char *directory = host->SCOREP_GetExperimentDirName();
    if (!directory)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/{{name}}.%d.txt", directory, host->SCOREP_Ipc_GetRank());
    FILE *file = fopen(path, "w");
    if (file)
        fprintf(file, "%llu visits\n", atomic_load(&visits));
    if (!file || fclose(file))
        perror(path);
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY({{name}}) {
    return (SCOREP_SubstratePluginInfo){
        .plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION,
        .set_callbacks = set_callbacks,
        .get_event_functions = get_event_functions,
        .get_requirement = get_requirement,
        .write_data = write_data,
    };
}
