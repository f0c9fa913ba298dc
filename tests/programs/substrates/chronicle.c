/* A substrate that writes events with all their arguments to chronicle.RANK, in words that do not
 * depend on the host: handles, requests and tasks are numbered as they first occur. It aborts at a
 * handle that was not defined. With IN_PAUSES it asks for the same while recording is off. */
#include <assert.h>
#include <pthread.h>
#include <scorep/SCOREP_SubstratePlugins.h>

typedef const struct SCOREP_Location *Location;
typedef uint64_t Word;

/* Each event's number, its name, and a letter for each argument: see say. */
#define EVENTS(X) \
    X(0, on, "R") X(1, off, "R") X(2, flush, "R") X(3, flushed, "R") X(4, enter, "R") X(5, exit, "R") \
    X(9, rewind_point, "R") X(10, rewind_check, "Rb") X(21, win_create, "W") X(22, win_destroy, "W") \
    X(23, rma_begin, "i") X(24, rma_end, "iiWiqq") X(27, request_lock, "Wiqi") X(28, release_lock, "Wiq") \
    X(30, group_sync, "iWG") X(31, put, "WiqQ") X(32, get, "WiqQ") X(33, atomic, "WiiqqQ") \
    X(36, complete, "WQ") X(38, complete_remote, "WQ") X(39, acquire, "iLi") X(40, release, "iLi") \
    X(41, signed, "Kl") X(42, unsigned, "Kq") X(44, parameter, "Pl") X(45, parameter, "Pq") X(46, parameter, "PS") \
    X(47, fork, "iii") X(48, join, "i") X(49, team_begin, "iCt") X(50, team_end, "iC") X(51, task_create, "iCii") \
    X(52, task_switch, "-iCiiT") X(53, task_begin, "R-iCiiT") X(54, task_end, "R-iCiiT") \
    X(55, thread_create, "iCi") X(56, thread_wait, "iCi") X(57, thread_begin, "iCit") X(58, thread_end, "iCi") \
    X(65, open, "Hiii") X(66, close, "H") X(68, seek, "Hliq") X(70, delete, "iF") X(71, io_begin, "HiiqQl") \
    X(72, io_issued, "HQ") X(74, io_complete, "HiqQ")

static const SCOREP_SubstratePluginCallbacks *host;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *out;
static char *text;
static size_t length;
static struct { SCOREP_AnyHandle handle; SCOREP_HandleType type; } defined[1 << 14];
static int definitions;

static void define(SCOREP_AnyHandle handle, SCOREP_HandleType type)
{
    defined[definitions].handle = handle;
    defined[definitions].type = type;
    __atomic_fetch_add(&definitions, 1, __ATOMIC_RELEASE);
    if (type == SCOREP_HANDLE_TYPE_CARTESIAN_TOPOLOGY || type == SCOREP_HANDLE_TYPE_CARTESIAN_COORDS)
        fprintf(out, "+ %s\n", type == SCOREP_HANDLE_TYPE_CARTESIAN_COORDS ? "coordinates" : "topology");
}

static SCOREP_AnyHandle checked(SCOREP_AnyHandle handle, SCOREP_HandleType type)
{
    for (int i = __atomic_load_n(&definitions, __ATOMIC_ACQUIRE); i--;)
        if (defined[i].handle == handle && defined[i].type == type)
            return handle;
    abort();
}

static void number(char letter, Word word)
{
    static Word seen[128][256];
    static int counts[128];
    int index = 0;
    while (index < counts[letter] && seen[letter][index] != word)
        index++;
    if (index == counts[letter])
        seen[letter][counts[letter]++] = word;
    fprintf(out, " %c%d", letter, index);
}

static void say_metric(SCOREP_SamplingSetHandle set)
{
    checked(set, SCOREP_HANDLE_TYPE_SAMPLING_SET);
    SCOREP_MetricHandle it = checked(*host->SCOREP_SamplingSetHandle_GetMetricHandles(set), SCOREP_HANDLE_TYPE_METRIC);
    fprintf(out, " %s(%d %d %d %d %d %d)", host->SCOREP_MetricHandle_GetName(it), host->SCOREP_MetricHandle_GetValueType(it),
            host->SCOREP_MetricHandle_GetSourceType(it), host->SCOREP_MetricHandle_GetMode(it),
            host->SCOREP_MetricHandle_GetProfilingType(it), host->SCOREP_SamplingSetHandle_GetMetricOccurrence(set),
            host->SCOREP_SamplingSetHandle_GetSamplingSetClass(set));
}

static void say(Location location, const char *name, const char *letters, const Word *words)
{
    pthread_mutex_lock(&lock);
    fprintf(out, "%u %s", host->SCOREP_Location_GetId(location), name);
    for (; *letters; letters++, words++) {
        uint32_t low = *words;
        switch (*letters) {
        case 'i': fprintf(out, " %d", (int)low); break;
        case 'l': fprintf(out, " %ld", (int64_t)*words); break;
        case 'q': fprintf(out, " %lu", *words); break;
        case 'd': fprintf(out, " %g", *(const double *)words); break;
        case 'b': fprintf(out, " %d", (uint8_t)low); break;
        case 't': assert(*words); break;
        case 'Q': case 'T': number(*letters, *words); break;
        case 'L': number('L', low); break;
        case 'C': number('C', checked(low, SCOREP_HANDLE_TYPE_INTERIM_COMMUNICATOR)); break;
        case 'W': number('W', checked(low, SCOREP_HANDLE_TYPE_RMA_WINDOW)); break;
        case 'G': number('G', checked(low, SCOREP_HANDLE_TYPE_GROUP)); break;
        case 'F': number('F', checked(low, SCOREP_HANDLE_TYPE_IO_FILE)); break;
        case 'H': number('H', checked(low, SCOREP_HANDLE_TYPE_IO_HANDLE)); break;
        case 'K': say_metric(low); break;
        case 'S': fprintf(out, " %s", host->SCOREP_StringHandle_Get(checked(low, SCOREP_HANDLE_TYPE_STRING))); break;
        case 'R': fprintf(out, " %s", host->SCOREP_RegionHandle_GetName(checked(low, SCOREP_HANDLE_TYPE_REGION))); break;
        case 'P':
            fprintf(out, " %s(%d)", host->SCOREP_ParameterHandle_GetName(checked(low, SCOREP_HANDLE_TYPE_PARAMETER)),
                    host->SCOREP_ParameterHandle_GetType(low));
        }
    }
    fputc('\n', out);
    pthread_mutex_unlock(&lock);
}

/* On x86-64 a function may name more words than it is given, if it only reads them. */
#define FUNCTION(event, name, letters) \
    static void on_##event(Location location, Word time, Word a, Word b, Word c, Word d, Word e, Word f, Word g) \
    { say(location, #name, letters, (Word[]){a, b, c, d, e, f, g}); }
EVENTS(FUNCTION)

static void on_double(Location location, Word time, SCOREP_SamplingSetHandle set, double value)
{
    say(location, "double", "Kd", (Word[]){set, *(Word *)&value});
}

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **functions)
{
#define SLOT(event, name, letters) [event] = on_##event,
    static void *table[SCOREP_SUBSTRATES_NUM_EVENTS] = {EVENTS(SLOT)[43] = on_double};
    *functions = (SCOREP_Substrates_Callback *)table;
    return mode == SCOREP_SUBSTRATES_RECORDING_ENABLED || getenv("IN_PAUSES") ? SCOREP_SUBSTRATES_NUM_EVENTS : 0;
}

static Word id_of(Location location) { return location ? host->SCOREP_Location_GetId(location) : -1; }
static int init(void) { return !(out = open_memstream(&text, &length)); }
static void set_callbacks(const SCOREP_SubstratePluginCallbacks *table, size_t size) { host = table; }
static void activate(Location it, Location parent, uint32_t count) { say(it, "activate", "ii", (Word[]){id_of(parent), count}); }
static void deactivate(Location it, Location parent) { say(it, "deactivate", "i", (Word[]){id_of(parent)}); }
static void new_task(Location it, SCOREP_TaskHandle task) { say(it, "new_task", "T", (Word[]){(Word)task}); }
static void old_task(Location it, SCOREP_TaskHandle task) { say(it, "old_task", "T", (Word[]){(Word)task}); }

static void write_data(void)
{
    char name[32];
    sprintf(name, "chronicle.%d", host->SCOREP_Ipc_GetRank());
    FILE *file = fopen(name, "w");
    fflush(out);
    fputs(text, file);
    fclose(file);
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(chronicle)
{
    return (SCOREP_SubstratePluginInfo){
        .init = init, .set_callbacks = set_callbacks, .get_event_functions = get_event_functions,
        .new_definition_handle = define, .activate_cpu_location = activate, .deactivate_cpu_location = deactivate,
        .core_task_create = new_task, .core_task_complete = old_task, .write_data = write_data};
}
