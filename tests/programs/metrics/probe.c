/* A metric plugin of any kind, which measures what phases.c tells it.
   PROBE_PER, PROBE_SYNC and PROBE_DELTA choose the kind, PROBE_FAULT plants a fault, and with
   PROBE_LOG it prints the calls that it gets. */
#include <scorep/SCOREP_MetricPlugins.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOG(...) (getenv("PROBE_LOG") ? printf(__VA_ARGS__) : 0)

enum { AMOUNT, DEBT, HALF, LEVEL, REFUSED, METRICS };
static const char *const names[] = {"amount", "debt", "half", "level", "refused"};

static struct thread {
    long amount, level, notes, taken[METRICS];
    struct { uint64_t time; long amount, level; } note[16];
} threads[8];
static int thread_count;
static _Thread_local struct thread *own;
static uint64_t (*clock_now)(void);
extern void (*tell_probe)(long, long) __attribute__((weak));

static long setting(const char *name) { return getenv(name) ? atol(getenv(name)) : 0; }
static int has_fault(const char *fault) { return getenv("PROBE_FAULT") && !strcmp(getenv("PROBE_FAULT"), fault); }

static struct thread *this_thread(void)
{
    return own ? own : (own = &threads[__atomic_fetch_add(&thread_count, 1, __ATOMIC_RELAXED)]);
}

static void hear(long amount, long level)
{
    struct thread *thread = this_thread();
    thread->note[thread->notes].time = clock_now();
    thread->note[thread->notes].amount = thread->amount += amount;
    thread->note[thread->notes++].level = thread->level = level;
}

/* Totals start high, as a hardware counter's do. */
static uint64_t value_of(int metric, long amount, long level)
{
    union { double real; uint64_t bits; } half = {1e6 + amount / 2.0};
    return metric == AMOUNT ? (1ull << 60) + amount : metric == DEBT ? -amount : metric == HALF ? half.bits : level;
}

static void set_clock(uint64_t (*clock)(void)) { LOG("clock\n"), clock_now = clock; }
static void finalize(void) { LOG("finalize\n"); }
static void synchronize(bool is_responsible, SCOREP_MetricSynchronizationMode mode) { LOG("synchronize %d %d\n", is_responsible, mode); }

static int32_t initialize(void)
{
    LOG("initialize\n");
    if (&tell_probe)
        tell_probe = hear;
    return has_fault("initialize") ? 5 : 0;
}

static SCOREP_Metric_Plugin_MetricProperties *get_event_info(char *token)
{
    LOG("info %s\n", token);
    SCOREP_Metric_Plugin_MetricProperties *all = calloc(METRICS + 1, sizeof *all), *next = all;
    for (int metric = 0; metric < METRICS; metric++) {
        if (strcmp(token, names[metric]) && (strcmp(token, "*") || metric == REFUSED))
            continue;
        next->name = strdup(names[metric]);
        next->mode = metric == LEVEL ? SCOREP_METRIC_MODE_ABSOLUTE_NEXT : SCOREP_METRIC_MODE_ACCUMULATED_START;
        next->base = SCOREP_METRIC_BASE_DECIMAL;
        next++->value_type = metric == DEBT ? SCOREP_METRIC_VALUE_INT64
            : metric == HALF ? SCOREP_METRIC_VALUE_DOUBLE : SCOREP_METRIC_VALUE_UINT64;
    }
    return strcmp(token, "null") ? all : NULL;
}

static int32_t add_counter(char *name)
{
    int metric = 0;
    LOG("add %s\n", name);
    while (strcmp(name, names[metric]))
        metric++;
    return metric == REFUSED ? -1 : (this_thread() - threads) * METRICS + metric;
}

static uint64_t get_current_value(int32_t id)
{
    return value_of(id % METRICS, threads[id / METRICS].amount, threads[id / METRICS].level);
}

static bool get_optional_value(int32_t id, uint64_t *value)
{
    *value = get_current_value(id);
    return id % METRICS != LEVEL || *value;
}

static uint64_t get_all_values(int32_t id, SCOREP_MetricTimeValuePair **list)
{
    struct thread *thread = &threads[id / METRICS];
    uint64_t count = 0;
    *list = malloc(16 * sizeof **list);
    for (long *next = &thread->taken[id % METRICS]; *next < thread->notes; ++*next, count++) {
        (*list)[count].timestamp = thread->note[*next].time;
        (*list)[count].value = value_of(id % METRICS, thread->note[*next].amount, thread->note[*next].level);
    }
    return count;
}

SCOREP_METRIC_PLUGIN_ENTRY(probe)
{
    SCOREP_Metric_Plugin_Info info = {0};
    info.plugin_version = has_fault("version") ? 7 : SCOREP_METRIC_PLUGIN_VERSION;
    info.run_per = setting("PROBE_PER");
    info.sync = setting("PROBE_SYNC");
    info.delta_t = setting("PROBE_DELTA");
    info.initialize = initialize;
    info.finalize = finalize;
    info.get_event_info = get_event_info;
    info.add_counter = add_counter;
    info.get_current_value = has_fault("callback") ? NULL : get_current_value;
    info.get_optional_value = get_optional_value;
    info.get_all_values = get_all_values;
    info.set_clock_function = set_clock;
    info.synchronize = synchronize;
    return info;
}
