/* A metric plugin that is sound, unless FAULT in the environment names something to do wrong. */
#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tactus/extension.h>
#include <unistd.h>

#ifndef NAME
#define NAME probe
#endif
#define ENTRY(name) SCOREP_METRIC_PLUGIN_ENTRY(name)

static uint64_t (*now)(void);
static uint64_t added_at;
static char *last_name;
static __thread uint64_t count = 1000;

static int is(const char *fault) {
    const char *chosen = getenv("FAULT");
    return chosen && !strcmp(chosen, fault);
}

static int number(const char *variable) { return getenv(variable) ? atoi(getenv(variable)) : 0; }
static int on_worker(void) { return gettid() != getpid(); }
static void crash(void) { *(volatile int *)8 = 0; }

static void note(const char *call) {
    if (getenv("TELL")) fprintf(stderr, "%s%s\n", call, on_worker() ? " on a worker" : "");
}

static void *crash_alone(void *unused) {
    crash();
    return unused;
}

__attribute__((constructor)) static void load(void) {
    if (is("constructor")) abort();
}

static int32_t initialize(void) {
    note("initialize");
    if (is("exit")) exit(0);
    if (is("prints")) printf("hello\n");
    if (is("own_thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, crash_alone, NULL);
        pthread_join(thread, NULL);
    }
    return is("initialize") ? 7 : 0;
}

static void finalize(void) {
    note("finalize");
    if (is("frees_name")) free(last_name);
    if (is("quick_exit")) _exit(3);
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token) {
    static SCOREP_Metric_Plugin_MetricProperties fixed[2];
    note("get_event_info");
    if (is("null_info")) return NULL;
    SCOREP_Metric_Plugin_MetricProperties *all = is("static_array") ? fixed : calloc(2, sizeof *all);
    if (is("no_metrics")) return all;
    all->name = last_name = is("static_name") ? "ticks" : is("token_as_name") ? token : strdup(is("empty_name") ? "" : token);
    all->unit = "J";
    all->mode = is("mode") ? 10 : is("level") ? SCOREP_METRIC_MODE_ABSOLUTE_POINT : 0;
    all->value_type = is("type") ? 3 : is("nan") ? SCOREP_METRIC_VALUE_DOUBLE : SCOREP_METRIC_VALUE_UINT64;
    all->base = is("base") ? 2 : SCOREP_METRIC_BASE_DECIMAL;
    return all;
}

static int32_t add_counter(char *name) {
    note("add_counter");
    if (!on_worker()) added_at = now ? now() : 0;
    return is("negative_id") && on_worker() ? -1 : name[0];
}

static uint64_t get_current_value(int32_t id) {
    (void)id;
    if (is("crash") && on_worker()) crash();
    if (is("slow")) usleep(2000);
    while (is("hang")) pause();
    if (is("nan")) return (union { double real; uint64_t bits; }){NAN}.bits;
    return is("backwards") || is("level") ? --count : ++count;
}

static bool get_optional_value(int32_t id, uint64_t *value) {
    *value = get_current_value(id);
    return true;
}

static uint64_t get_all_values(int32_t id, SCOREP_MetricTimeValuePair **list) {
    static SCOREP_MetricTimeValuePair fixed[2];
    static _Thread_local SCOREP_MetricTimeValuePair *kept;
    (void)id;
    if (is("no_list")) return 2;
    if (is("same_list") && !kept) kept = malloc(sizeof fixed);
    *list = is("static_list") ? fixed : kept ? kept : malloc(sizeof fixed);
    if (is("inner_list")) *list = (SCOREP_MetricTimeValuePair *)calloc(2, sizeof fixed) + 1;
    if (is("stack_list")) {
        *list = __builtin_frame_address(0);
        return 0;
    }
    (*list)[0] = (SCOREP_MetricTimeValuePair){is("early") ? 5 : now(), 41};
    (*list)[1] = (SCOREP_MetricTimeValuePair){is("order") ? added_at : is("late") ? 2 * now() : now(), 41};
    return 2;
}

static void set_clock_function(uint64_t (*clock)(void)) {
    note("set_clock_function");
    now = clock;
}

static void synchronize(bool is_responsible, SCOREP_MetricSynchronizationMode mode) {
    note(!is_responsible ? "?" : mode == SCOREP_METRIC_SYNCHRONIZATION_MODE_END ? "end" : "begin");
}

ENTRY(NAME) {
    SCOREP_Metric_Plugin_Info info;
    memset(&info, 0, sizeof info);
    info.plugin_version = is("version") ? 2 : is("version_0") ? 0 : SCOREP_METRIC_PLUGIN_VERSION;
    info.run_per = number("PER");
    info.sync = number("SYNC");
    info.initialize = initialize;
    info.finalize = is("no_finalize") ? NULL : finalize;
    info.get_event_info = get_event_info;
    info.add_counter = add_counter;
    info.set_clock_function = is("no_clock") ? NULL : set_clock_function;
    info.synchronize = synchronize;
    if (!is("no_reader")) {
        info.get_current_value = get_current_value;
        info.get_optional_value = get_optional_value;
        info.get_all_values = get_all_values;
    }
    info.reserved[91] = is("reserved");
    return info;
}

static bool has_failed(void) { return is("switched_off"); }

static void get_offers(void *context, TACTUS_AddOffer add) {
    add(context, "blocked", "", "it needs a meter");
    add(context, "offered", "", NULL);
}

TACTUS_METRIC_EXTENSION_ENTRY(probe) {
    static const TACTUS_MetricExtension extension = {
        .size = sizeof extension, .has_failed = has_failed, .get_offers = get_offers};
    return &extension;
}
