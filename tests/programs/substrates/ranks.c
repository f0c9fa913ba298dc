/* A substrate that makes every call between ranks, with every root, and checks the results. */
#include <assert.h>
#include <scorep/SCOREP_SubstratePlugins.h>
#include <unistd.h>

#define OK(call) assert(host->SCOREP_Ipc_##call == 0)
#define EACH(rank) for (int rank = 0; rank < size; rank++)

static const SCOREP_SubstratePluginCallbacks *host;
static const struct SCOREP_Location *main_thread;
static int me, size;

static void with_root(int root)
{
    int64_t word = me == root ? -root - 5 : 0;
    OK(Bcast(&word, 1, SCOREP_IPC_INT64_T, root));
    assert(word == -root - 5);

    int pair[2] = {me, -me}, pairs[16][2] = {0}, counts[16], all[256] = {0}, mine[16];
    OK(Gather(pair, me == root ? pairs : NULL, 2, SCOREP_IPC_INT, root));
    EACH(rank) assert(me != root || (pairs[rank][0] == rank && pairs[rank][1] == -rank));
    pair[0] = pair[1] = 99;
    OK(Scatter(me == root ? pairs : NULL, pair, 2, SCOREP_IPC_INT, root));
    assert(pair[0] == me && pair[1] == -me);

    /* Each rank has as many elements as its number. */
    EACH(rank) counts[rank] = rank, mine[rank] = 100 * me + rank;
    OK(Gatherv(mine, me, me == root ? all : NULL, me == root ? counts : NULL, SCOREP_IPC_INT, root));
    EACH(rank) for (int i = 0; i < rank && me == root; i++) assert(all[rank * (rank - 1) / 2 + i] == 100 * rank + i);
    EACH(rank) mine[rank] = -1;
    OK(Scatterv(me == root ? all : NULL, me == root ? counts : NULL, mine, me, SCOREP_IPC_INT, root));
    EACH(i) assert(mine[i] == (i < me ? 100 * me + i : -1));

    double halves[2] = {me * .5, 1}, sums[2];
    OK(Reduce(halves, me == root ? sums : NULL, 2, SCOREP_IPC_DOUBLE, SCOREP_IPC_SUM, root));
    assert(me != root || (sums[0] == size * (size - 1) * .25 && sums[1] == size));
}

#define REDUCES(type, datatype, value, operation, expected)                              \
    do {                                                                                 \
        type in = value, out;                                                            \
        OK(Allreduce(&in, &out, 1, SCOREP_IPC_##datatype, SCOREP_IPC_##operation));      \
        assert(out == (type)(expected));                                                 \
    } while (0)

static void communicate(void)
{
    me = host->SCOREP_Ipc_GetRank(), size = host->SCOREP_Ipc_GetSize();
    assert(host->SCOREP_Location_GetGlobalId(main_thread) == (uint64_t)me);
    assert(access(host->SCOREP_GetExperimentDirName(), W_OK) == 0);
    EACH(root) with_root(root);

    char letter = 'a' + me, letters[16];
    OK(Allgather(&letter, letters, 1, SCOREP_IPC_CHAR));
    EACH(rank) assert(letters[rank] == 'a' + rank);
    REDUCES(int, INT, -me, MIN, 1 - size);
    REDUCES(int32_t, INT32_T, -me, MAX, 0);
    REDUCES(unsigned, UNSIGNED, -me, MIN, 0);
    REDUCES(uint32_t, UINT32_T, ~(1u << me), BAND, ~0u << size);
    REDUCES(int64_t, INT64_T, -(1ll << 40), SUM, -size * (1ll << 40));
    REDUCES(uint64_t, UINT64_T, me ? ~0ull : 1, MAX, size > 1 ? ~0ull : 1);
    REDUCES(unsigned char, BYTE, 1 << me, BOR, (1 << size) - 1);
    REDUCES(double, DOUBLE, -me, MIN, 1 - size);

    int token = 0;
    if (me > 0)
        OK(Recv(&token, 1, SCOREP_IPC_INT, me - 1));
    assert(token++ == me);
    if (me + 1 < size)
        OK(Send(&token, 1, SCOREP_IPC_INT, me + 1));
    if (getenv("MISUSE"))
        assert(host->SCOREP_Ipc_Bcast(&token, 1, SCOREP_IPC_INT, size) != 0);
    OK(Barrier());
    printf("checked %d\n", size);
}

static void set_callbacks(const SCOREP_SubstratePluginCallbacks *callbacks, size_t bytes) { host = callbacks; }

static void create(const struct SCOREP_Location *location, const struct SCOREP_Location *parent)
{
    if (!parent)
        main_thread = location;
}

SCOREP_SUBSTRATE_PLUGIN_ENTRY(ranks)
{
    return (SCOREP_SubstratePluginInfo){
        .set_callbacks = set_callbacks, .create_location = create, .init_mpp = communicate, .write_data = communicate};
}
