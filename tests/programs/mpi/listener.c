/* A substrate plugin that writes events.RANK, with a line for each MPI call that has events.
   Communicators (c) and requests (r) are numbered in the order in which they first appear. */
#include <inttypes.h>
#include <pthread.h>
#include <scorep/SCOREP_SubstratePlugins.h>
#include <stdarg.h>

#define AT struct SCOREP_Location *location, uint64_t time
typedef SCOREP_InterimCommunicatorHandle Comm;
typedef SCOREP_MpiRequestId Request;

static const SCOREP_SubstratePluginCallbacks *host;
static FILE *file;
static __thread char line[1 << 16];
static __thread size_t length;

struct seen {
    uint64_t ids[1 << 16];
    int count;
};
static struct seen comms, requests;

static int number(struct seen *seen, uint64_t id) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int place = seen->count - 1;
    while (place >= 0 && seen->ids[place] != id) place--;
    if (place < 0) seen->ids[place = seen->count++] = id;
    pthread_mutex_unlock(&lock);
    return place;
}

static void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    length += vsnprintf(line + length, sizeof line - length, format, values);
    va_end(values);
    if (length >= sizeof line) abort();
}

static void flush(const char *name) {
    if (length) fprintf(file, "%s%s\n", name, line);
    length = 0;
}

static void enter(AT, SCOREP_RegionHandle region, uint64_t *metrics) { flush("outside"); }
static void leave(AT, SCOREP_RegionHandle region, uint64_t *metrics) {
    flush(host->SCOREP_RegionHandle_GetName(region));
}

#define MESSAGE SCOREP_MpiRank peer, Comm comm, uint32_t tag, uint64_t bytes
#define SAY_MESSAGE(name) \
    say("; " name " peer=%d c%d tag=%u bytes=%" PRIu64, peer, number(&comms, comm), tag, bytes)
#define COLLECTIVE \
    Comm comm, SCOREP_MpiRank root, SCOREP_CollectiveType kind, uint64_t sent, uint64_t received
#define SAY_COLLECTIVE(name)                                                             \
    say("; " name " kind=%d c%d root=%d sent=%" PRIu64 " received=%" PRIu64, (int)kind, \
        number(&comms, comm), root, sent, received)
#define SAY_REQUEST(text) say(text " r%d", number(&requests, id))

static void on_send(AT, MESSAGE) { SAY_MESSAGE("send"); }
static void on_recv(AT, MESSAGE) { SAY_MESSAGE("recv"); }
static void isend(AT, MESSAGE, Request id) { SAY_MESSAGE("isend"), SAY_REQUEST(""); }
static void irecv(AT, MESSAGE, Request id) { SAY_MESSAGE("irecv"), SAY_REQUEST(""); }
static void begin(AT) { say("; begin"); }
static void end(AT, COLLECTIVE) { SAY_COLLECTIVE("end"); }
static void ibegin(AT, Request id) { SAY_REQUEST("; ibegin"); }
static void iend(AT, COLLECTIVE, Request id) { SAY_COLLECTIVE("iend"), SAY_REQUEST(""); }
static void gone(AT, Request id) { SAY_REQUEST("; gone"); }
static void posted(AT, Request id) { SAY_REQUEST("; posted"); }
static void tested(AT, Request id) { SAY_REQUEST("; tested"); }
static void cancelled(AT, Request id) { SAY_REQUEST("; cancelled"); }
static void create(AT, Comm comm) { say("; create c%d", number(&comms, comm)); }
static void destroy(AT, Comm comm) { say("; destroy c%d", number(&comms, comm)); }

#define ON(event, function) [SCOREP_EVENT_##event] = (SCOREP_Substrates_Callback)function
static SCOREP_Substrates_Callback table[SCOREP_SUBSTRATES_NUM_EVENTS] = {
    ON(ENTER_REGION, enter),
    ON(EXIT_REGION, leave),
    ON(MPI_SEND, on_send),
    ON(MPI_RECV, on_recv),
    ON(MPI_ISEND, isend),
    ON(MPI_IRECV, irecv),
    ON(MPI_COLLECTIVE_BEGIN, begin),
    ON(MPI_COLLECTIVE_END, end),
    ON(MPI_NON_BLOCKING_COLLECTIVE_REQUEST, ibegin),
    ON(MPI_NON_BLOCKING_COLLECTIVE_COMPLETE, iend),
    ON(MPI_ISEND_COMPLETE, gone),
    ON(MPI_IRECV_REQUEST, posted),
    ON(MPI_REQUEST_TESTED, tested),
    ON(MPI_REQUEST_CANCELLED, cancelled),
    ON(COMM_CREATE, create),
    ON(COMM_DESTROY, destroy),
};

static uint32_t get_event_functions(SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback **out) {
    *out = table;
    return SCOREP_SUBSTRATES_NUM_EVENTS;
}

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t size) {
    host = callbacks;
}

static int init(void) {
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    char name[32];
    snprintf(name, sizeof name, "events.%s", rank ? rank : getenv("PMI_RANK"));
    file = fopen(name, "w");
    return file == NULL;
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(listener) {
    return (SCOREP_SubstratePluginInfo){.plugin_version = SCOREP_SUBSTRATE_PLUGIN_VERSION,
                                        .init = init,
                                        .set_callbacks = set_callbacks,
                                        .get_event_functions = get_event_functions};
}
