/* A substrate that prints each call that it gets, and aborts at one that breaks the contract.
 * NAME is its name. VERSION, EVENTS, INIT, TABLE and QUITS make it an old, a new or a faulty one. */
#include <assert.h>
#include <scorep/SCOREP_SubstratePlugins.h>
#include <string.h>

#ifndef VERSION
#define VERSION 0
#endif
#ifndef EVENTS
#define EVENTS SCOREP_SUBSTRATES_NUM_EVENTS
#endif
#ifndef INIT
#define INIT 0
#endif
#ifndef TABLE
#define TABLE table
#endif
#define QUOTE(word) #word
#define TEXT(word) QUOTE(word)
#define ENTRY(name) SCOREP_SUBSTRATE_PLUGIN_ENTRY(name)
#define SAY(format, ...) (printf(TEXT(NAME) ": " format "\n", ##__VA_ARGS__), fflush(stdout))
#define ID(location) ((location) ? (int)host->SCOREP_Location_GetId(location) : -1)
#define REGION host->SCOREP_RegionHandle_GetName(region)
#define HEAR(format, ...) (check(location, time), SAY("%d " format, ID(location), ##__VA_ARGS__))
#define EVENT(name, ...) static void name(struct SCOREP_Location *location, uint64_t time, ##__VA_ARGS__)

typedef const struct SCOREP_Location *Location;
typedef SCOREP_AnyHandle Handle;

static const SCOREP_SubstratePluginCallbacks *host;
static size_t id;
static struct { Handle handle; SCOREP_HandleType type; } defined[4096];
static int definitions;
static uint64_t latest_request;

static int is_defined(Handle handle, SCOREP_HandleType type)
{
    for (int i = __atomic_load_n(&definitions, __ATOMIC_ACQUIRE); i--;)
        if (defined[i].handle == handle)
            return type == SCOREP_HANDLE_TYPE_ANY || defined[i].type == type;
    return 0;
}

static void check(Location location, uint64_t time)
{
    uint64_t *latest = host->SCOREP_Location_GetData(location, id);
    assert(*latest <= time);
    *latest = time;
}

static void define(Handle handle, SCOREP_HandleType type)
{
    assert(handle && !is_defined(handle, SCOREP_HANDLE_TYPE_ANY));
    defined[definitions].handle = handle;
    defined[definitions].type = type;
    __atomic_fetch_add(&definitions, 1, __ATOMIC_RELEASE);
    if (type == SCOREP_HANDLE_TYPE_REGION)
        SAY("+region %s %s %s:%u type %d paradigm %d", host->SCOREP_RegionHandle_GetName(handle),
            host->SCOREP_RegionHandle_GetCanonicalName(handle), host->SCOREP_RegionHandle_GetFileName(handle),
            host->SCOREP_RegionHandle_GetBeginLine(handle), host->SCOREP_RegionHandle_GetType(handle),
            host->SCOREP_RegionHandle_GetParadigmType(handle));
    if (type == SCOREP_HANDLE_TYPE_SOURCE_FILE)
        SAY("+file %s", host->SCOREP_SourceFileHandle_GetName(handle));
    if (type == SCOREP_HANDLE_TYPE_PARADIGM)
        SAY("+paradigm %s class %d type %d", host->SCOREP_ParadigmHandle_GetName(handle),
            host->SCOREP_ParadigmHandle_GetClass(handle), host->SCOREP_ParadigmHandle_GetType(handle));
}

static void values(struct SCOREP_Location *location, uint64_t time, Handle set, const uint64_t *values)
{
    assert(is_defined(set, SCOREP_HANDLE_TYPE_SAMPLING_SET));
    for (int i = 0; i < host->SCOREP_SamplingSetHandle_GetNumberOfMetrics(set); i++) {
        Handle metric = host->SCOREP_SamplingSetHandle_GetMetricHandles(set)[i];
        assert(is_defined(metric, SCOREP_HANDLE_TYPE_METRIC));
        SAY("=%s %lu occurrence %d source %d", host->SCOREP_MetricHandle_GetName(metric), values[i],
            host->SCOREP_SamplingSetHandle_GetMetricOccurrence(set), host->SCOREP_MetricHandle_GetSourceType(metric));
    }
}

EVENT(enter, Handle region, uint64_t *metrics)
{
    assert(is_defined(region, SCOREP_HANDLE_TYPE_REGION));
    HEAR("enter %s", REGION);
    if (metrics)
        SAY("=first %lu", metrics[0]);
    host->SCOREP_Metric_WriteStrictlySynchronousMetrics(location, time, values);
    host->SCOREP_Metric_WriteSynchronousMetrics(location, time, values);
    host->SCOREP_Metric_WriteAsynchronousMetrics(location, values);
}
EVENT(leave, Handle region)
{
    HEAR("exit %s", REGION);
#ifdef QUITS
    exit(3);
#endif
}
EVENT(fork_team, int paradigm, uint32_t threads, uint32_t sequence) { HEAR("fork %d %u #%u", paradigm, threads, sequence); }
EVENT(join_team, int paradigm) { HEAR("join"); }
EVENT(team_begin, int paradigm, Handle team, uint64_t thread)
{
    assert(is_defined(team, SCOREP_HANDLE_TYPE_INTERIM_COMMUNICATOR) && thread);
    HEAR("team_begin");
}
EVENT(team_end) { HEAR("team_end"); }
EVENT(program_begin, Handle name, uint32_t count, Handle *arguments, Handle region)
{
    assert(strstr(host->SCOREP_StringHandle_Get(name), REGION));
    HEAR("program_begin %s %s", REGION, count ? host->SCOREP_StringHandle_Get(arguments[count - 1]) : "-");
}
EVENT(program_end, int64_t status, Handle region) { HEAR("program_end %s", REGION); }
EVENT(message, int peer, Handle communicator, uint32_t tag, uint64_t bytes)
{
    assert(is_defined(communicator, SCOREP_HANDLE_TYPE_INTERIM_COMMUNICATOR));
    HEAR(">message peer %d tag %u bytes %lu", peer, tag, bytes);
}
EVENT(requested_message, int peer, Handle communicator, uint32_t tag, uint64_t bytes, uint64_t request)
{
    HEAR(">request %s peer %d tag %u bytes %lu", request == latest_request ? "known" : "new", peer, tag, bytes);
}
EVENT(request, uint64_t request) { latest_request = request; }
EVENT(collective, Handle communicator, int root, int type, uint64_t sent, uint64_t received)
{
    if (type == SCOREP_COLLECTIVE_BROADCAST)
        HEAR(">collective %d root %d sent %lu received %lu", type, root, sent, received);
}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions)
{
    static void *table[100] = {
        [4] = enter, [5] = leave, [11] = message, [12] = message, [14] = collective, [16] = request,
        [20] = requested_message, [47] = fork_team, [48] = join_team, [49] = team_begin, [50] = team_end,
        [62] = values, [63] = program_begin, [64] = program_end, [99] = abort,
    };
    SAY("get_event_functions %d", mode);
    *functions = (SCOREP_Substrates_Callback *)TABLE;
    return EVENTS;
}

static int init(void) { return SAY("init"), INIT; }
static void set_callbacks(const SCOREP_SubstratePluginCallbacks *table, size_t size) { host = table, SAY("set_callbacks %zu", size); }
static void assign_id(size_t given) { id = given, SAY("assign_id %zu", id); }
static void init_mpp(void) { SAY("init_mpp %d of %d", host->SCOREP_Ipc_GetRank(), host->SCOREP_Ipc_GetSize()), host->SCOREP_Ipc_Barrier(); }
static void pre_unify(void) { SAY("pre_unify"); }
static void write_data(void) { SAY("write_data"), host->SCOREP_Ipc_Barrier(); }
static void finalize(void) { SAY("finalize"); }
static void create(Location location, Location parent)
{
    assert(!host->SCOREP_Location_GetData(location, id));
    host->SCOREP_Location_SetData(location, id, calloc(1, sizeof(uint64_t)));
    SAY("%d create %s, of %d", ID(location), host->SCOREP_Location_GetName(location), ID(parent));
}
static void activate(Location location, Location parent, uint32_t sequence) { SAY("%d activate, of %d #%u", ID(location), ID(parent), sequence); }
static void deactivate(Location location, Location parent) { SAY("%d deactivate, of %d", ID(location), ID(parent)); }
static void delete(Location location) { SAY("%d delete", ID(location)), free(host->SCOREP_Location_GetData(location, id)); }
static void task_create(Location location, SCOREP_TaskHandle task) { SAY("%d task_create", ID(location)); }
static void task_complete(Location location, SCOREP_TaskHandle task) { SAY("%d task_complete", ID(location)); }
static bool get_requirement(SCOREP_Substrates_RequirementFlag flag) { return SAY("get_requirement %d", flag), flag == 0; }
static void dump_manifest(FILE *file, const char *source, const char *target)
{
    SAY("dump_manifest");
    assert(!strcmp(target, host->SCOREP_GetExperimentDirName()));
    host->SCOREP_ConfigManifestSectionHeader(file, "100% diary");
    host->SCOREP_ConfigManifestSectionEntry(file, "a%s", "%s %d %d %d %d %g %g %g %g %g %g %g %g %g %Lg", "b", 1, 2, 3, 4,
                                            .1, .2, .3, .4, .5, .6, .7, .8, .9, 1.5L);
}

ENTRY(NAME)
{
    return (SCOREP_SubstratePluginInfo){
        VERSION, init, assign_id, init_mpp, finalize, create, activate, deactivate, delete, pre_unify, write_data,
        task_create, task_complete, define, get_event_functions, set_callbacks, get_requirement, dump_manifest,
    };
}
