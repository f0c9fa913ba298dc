/* A substrate that finds how deep the job's calls go, and writes that to deepest.txt.
 *
 *     make
 *     LD_LIBRARY_PATH=$PWD SCOREP_SUBSTRATE_PLUGINS=deepest ./app
 */
#include <scorep/SCOREP_SubstratePlugins.h>
#include <stdio.h>
#include <stdlib.h>

/* Each thread has its own, so events need no lock. */
struct thread {
    int depth, deepest;
    SCOREP_RegionHandle deepest_region;
    struct thread *next;
};

static const SCOREP_SubstratePluginCallbacks *host;
static size_t plugin_id;
static struct thread *threads;

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t size)
{
    (void)size;
    host = callbacks;
}

static void assign_id(size_t id) { plugin_id = id; }

static void create_location(const struct SCOREP_Location *location, const struct SCOREP_Location *parent)
{
    (void)parent;
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread)
        thread->next = __atomic_exchange_n(&threads, thread, __ATOMIC_RELAXED);
    host->SCOREP_Location_SetData(location, plugin_id, thread);
}

static void delete_location(const struct SCOREP_Location *location)
{
    free(host->SCOREP_Location_GetData(location, plugin_id));
}

static void enter(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region, uint64_t *metrics)
{
    (void)time, (void)metrics;
    struct thread *thread = host->SCOREP_Location_GetData(location, plugin_id);
    if (thread && ++thread->depth > thread->deepest) {
        thread->deepest = thread->depth;
        thread->deepest_region = region;
    }
}

static void leave(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region, uint64_t *metrics)
{
    (void)time, (void)region, (void)metrics;
    struct thread *thread = host->SCOREP_Location_GetData(location, plugin_id);
    if (thread)
        thread->depth--;
}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions)
{
    static SCOREP_Substrates_Callback tables[SCOREP_SUBSTRATES_NUM_MODES][SCOREP_SUBSTRATES_NUM_EVENTS] = {
        [SCOREP_SUBSTRATES_RECORDING_ENABLED] = {
            [SCOREP_EVENT_ENTER_REGION] = (SCOREP_Substrates_Callback)enter,
            [SCOREP_EVENT_EXIT_REGION] = (SCOREP_Substrates_Callback)leave,
        },
    };
    *functions = tables[mode];
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

/* Every rank makes the same collective calls. The first of those that went deepest writes. */
static void write_data(void)
{
    struct thread own = {0};
    for (struct thread *thread = threads; thread; thread = thread->next)
        if (thread->deepest > own.deepest)
            own = *thread;
    int rank = host->SCOREP_Ipc_GetRank(), deepest = 0, writer = -1;
    host->SCOREP_Ipc_Allreduce(&own.deepest, &deepest, 1, SCOREP_IPC_INT, SCOREP_IPC_MAX);
    int candidate = own.deepest == deepest ? rank : host->SCOREP_Ipc_GetSize();
    host->SCOREP_Ipc_Allreduce(&candidate, &writer, 1, SCOREP_IPC_INT, SCOREP_IPC_MIN);

    const char *directory = host->SCOREP_GetExperimentDirName();
    if (rank != writer || !directory || !deepest)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/deepest.txt", directory);
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        return;
    }
    fprintf(file, "%s is %d calls deep on rank %d\n", host->SCOREP_RegionHandle_GetName(own.deepest_region),
            deepest, rank);
    fclose(file);
}

static bool get_requirement(SCOREP_Substrates_RequirementFlag flag)
{
    return flag == SCOREP_SUBSTRATES_REQUIREMENT_CREATE_EXPERIMENT_DIRECTORY;
}

static void dump_manifest(FILE *manifest, const char *source_directory, const char *target_directory)
{
    (void)source_directory, (void)target_directory;
    host->SCOREP_ConfigManifestSectionHeader(manifest, "From the deepest substrate");
    host->SCOREP_ConfigManifestSectionEntry(manifest, "deepest.txt", "The job's deepest call.");
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(deepest)
{
    return (SCOREP_SubstratePluginInfo){
        .plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION,
        .set_callbacks = set_callbacks,
        .assign_id = assign_id,
        .create_location = create_location,
        .delete_location = delete_location,
        .get_event_functions = get_event_functions,
        .write_data = write_data,
        .get_requirement = get_requirement,
        .dump_manifest = dump_manifest,
    };
}
