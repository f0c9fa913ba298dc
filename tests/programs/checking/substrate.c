/* A substrate that is sound, unless FAULT in the environment names something to do wrong. */
#define _GNU_SOURCE
#include <scorep/SCOREP_SubstratePlugins.h>
#include <string.h>
#include <tactus/extension.h>
#include <unistd.h>

static const SCOREP_SubstratePluginCallbacks *host;
static _Atomic int locations, teams, open_regions;

static int is(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && !strcmp(chosen, fault);
}

static int on_worker(void) { return gettid() != getpid(); }
static int init(void) { return is("init") ? 4 : 0; }

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t size) {
    (void)size;
    host = callbacks;
}

static void create_location(const struct SCOREP_Location *location, const struct SCOREP_Location *parent) {
    (void)location, (void)parent;
    if (is("crash") && on_worker()) *(volatile int *)8 = 0;
    locations++;
}

static void enter(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region, uint64_t *metrics) {
    (void)location, (void)time, (void)metrics;
    if (is("prints")) puts(host->SCOREP_RegionHandle_GetName(region));
    if (is("slow")) usleep(1000);
    open_regions++;
}

static void leave(struct SCOREP_Location *location, uint64_t time, SCOREP_RegionHandle region, uint64_t *metrics) {
    (void)location, (void)time, (void)region, (void)metrics;
    if (is("abort")) abort();
    open_regions--;
}

static void join(struct SCOREP_Location *location, uint64_t time, SCOREP_ParadigmType paradigm) {
    (void)location, (void)time;
    if (is("exit")) exit(2);
    teams += paradigm == SCOREP_PARADIGM_OPENMP;
}

static void write_data(void) {
    while (is("hang")) pause();
    fprintf(stderr, "%d locations, %d teams, %d open\n", locations, teams, open_regions);
}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **result) {
    static SCOREP_Substrates_Callback table[SCOREP_SUBSTRATES_NUM_EVENTS + 1];
    (void)mode;
    table[SCOREP_EVENT_ENTER_REGION] = (SCOREP_Substrates_Callback)enter;
    table[SCOREP_EVENT_EXIT_REGION] = (SCOREP_Substrates_Callback)leave;
    table[SCOREP_EVENT_THREAD_FORK_JOIN_JOIN] = (SCOREP_Substrates_Callback)join;
    *result = is("null_table") ? NULL : table;
    return SCOREP_SUBSTRATES_NUM_EVENTS + is("long_table");
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(probe) {
    SCOREP_SubstratePluginInfo info;
    memset(&info, 0, sizeof info);
    info.plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION + is("version");
    info.init = init;
    info.set_callbacks = set_callbacks;
    info.create_location = create_location;
    info.write_data = write_data;
    info.get_event_functions = get_event_functions;
    info.undeclared[98] = is("undeclared") ? write_data : NULL;
    return info;
}

static bool fail_to_write(const TACTUS_Host *services, const TACTUS_Sink *error) {
    (void)services;
    error->put(error->context, "no room", 7);
    return false;
}

TACTUS_SUBSTRATE_EXTENSION_ENTRY(probe) {
    static TACTUS_SubstrateExtension extension = {.size = sizeof extension};
    extension.write = is("write") ? fail_to_write : NULL;
    return &extension;
}
