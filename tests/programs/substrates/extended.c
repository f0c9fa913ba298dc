/* A substrate that takes its events through Tactus's extension, and prints some of what it gets.
 * With STEPS it takes batches. */
#include <assert.h>
#include <scorep/SCOREP_SubstratePlugins.h>
#include <tactus/extension.h>

static const TACTUS_Services *services;
static long visits, stepped;
static struct { uint32_t metric, location, kind; uint64_t value; long count; } samples[8];

static void start(const TACTUS_Services *given) { services = given; }
static bool no(void) { return false; }
static bool takes_steps(void) { return getenv("STEPS"); }
static void joined(const TACTUS_Host *host) { printf("joined %u of %u\n", host->rank, host->rank_count); }
static void created(uint32_t location, const char *name) { printf("created %u %s\n", location, name); }
static void ended(uint32_t location, uint64_t time) { printf("ended %u\n", location); }

static void event(const TACTUS_Event *it)
{
    assert(it->time <= services->now(services->context));
    visits += it->kind == SCOREP_EVENT_ENTER_REGION;
    if (it->kind == SCOREP_EVENT_TRIGGER_PARAMETER_INT64)
        printf("parameter %lu is %ld\n", it->arguments[0], (int64_t)it->arguments[1]);
}

static void steps(uint32_t location, const TACTUS_Step *all, size_t count)
{
    while (count--)
        stepped += !all[count].is_exit;
}

static void sample(uint32_t location, uint32_t metric, SCOREP_MetricSynchronicity kind, SCOREP_MetricTimeValuePair it)
{
    assert(it.timestamp <= services->now(services->context));
    samples[metric] = (typeof(*samples)){metric, location, kind, it.value, samples[metric].count + 1};
}

static bool write_results(const TACTUS_Host *host, const TACTUS_Sink *error)
{
    size_t count;
    const TACTUS_MetricDefinition *const *metrics = host->get_metrics(host->context, &count);
    for (size_t i = 0; i < count; i++)
        printf("metric %s: kind %d, %ld samples of kind %u and value %lu\n", metrics[i]->name,
               metrics[i]->synchronicity, samples[i].count, samples[i].kind, samples[i].value);
    const TACTUS_Definitions *all = host->get_definitions(host->context);
    for (size_t i = 0; i < all->parameters.count; i++)
        printf("parameter %zu: %s\n", i, all->parameters.items[i]->name);
    for (size_t i = 0; i < all->topologies.count; i++)
        printf("topology %s of %u\n", all->topologies.items[i]->name, all->topologies.items[i]->dimensions.items[0]->length);
    printf("%ld visits and %ld steps\n", visits, stepped);
    return true;
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(extended) { return (SCOREP_SubstratePluginInfo){0}; }

TACTUS_SUBSTRATE_EXTENSION_ENTRY(extended)
{
    static const TACTUS_SubstrateExtension extension = {
        .size = sizeof extension, .write = write_results, .needs_every_visit = no, .job_joined = joined, .event = event,
        .start = start, .location_created = created, .location_ended = ended, .takes_steps = takes_steps, .steps = steps,
        .sample = sample};
    return &extension;
}
