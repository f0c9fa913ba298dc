/* Four ranks make communicators in every way, and use each, so that a wrong identity shows. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;

/* One message for each member, and one collective. */
static void use(MPI_Comm comm, const char *name) {
    int is_inter, own, peers, value = 0;
    if (comm == MPI_COMM_NULL) return;
    if (name) MPI_Comm_set_name(comm, name);
    MPI_Comm_test_inter(comm, &is_inter);
    MPI_Comm_rank(comm, &own);
    is_inter ? MPI_Comm_remote_size(comm, &peers) : MPI_Comm_size(comm, &peers);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (own + 1) % peers, 0, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
}

static void use_once(MPI_Comm comm, const char *name) {
    use(comm, name);
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
}

static void copies(void) {
    MPI_Comm first, second;
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++) MPI_Comm_dup(WORLD, &first), use_once(first, i ? "reused" : "dup");
    MPI_Comm_idup(WORLD, &first, requests);
    MPI_Comm_idup(WORLD, &second, requests + 1);
    MPI_Wait(requests + rank % 2, MPI_STATUS_IGNORE);
    MPI_Wait(requests + !(rank % 2), MPI_STATUS_IGNORE);
    use_once(first, "idup 1"), use_once(second, "idup 2");
    for (int i = 0; i < rank; i++) MPI_Comm_dup(MPI_COMM_SELF, &first), use_once(first, NULL);
}

static void parts(void) {
    MPI_Comm comm;
    MPI_Group all, some;
    MPI_Comm_split(WORLD, rank ? 0 : MPI_UNDEFINED, -rank, &comm);
    use_once(comm, "reversed");
    MPI_Comm_split(WORLD, rank, 0, &comm);
    use_once(comm, NULL);
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 2, (int[]){3, 1}, &some);
    for (int i = 0; i < 2 && rank % 2; i++)
        MPI_Comm_create_group(WORLD, some, 7, &comm), use_once(comm, i ? "group 2" : "group 1");
    MPI_Comm_create(WORLD, some, &comm);
    use_once(comm, "create");
}

static void bridges(void) {
    MPI_Comm half, inter, comm;
    MPI_Comm_split(WORLD, rank / 2, 0, &half);
    use(half, rank / 2 ? "upper" : "lower");
    /* The two sides have made different numbers of communicators from their halves. */
    if (rank / 2) MPI_Comm_dup(half, &comm), use_once(comm, "upper dup");
    MPI_Intercomm_create(half, 1, WORLD, rank / 2 ? 1 : 3, 5, &inter);
    use_once(inter, "inter 1");
    MPI_Intercomm_create(half, 1, WORLD, rank / 2 ? 1 : 3, 5, &inter);
    use(inter, "inter 2");
    MPI_Comm_dup(inter, &comm), use_once(comm, "inter dup");
    MPI_Intercomm_merge(inter, rank < 2, &comm), use_once(comm, "merged");
    MPI_Comm_split(inter, rank % 2, 0, &comm), use_once(comm, rank % 2 ? "odd pair" : "even pair");
}

static void grids(void) {
    MPI_Comm grid, row;
    int out[4] = {0}, in[4];
    for (int i = 0; i < 2; i++) {
        MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 0}, 0, &grid);
        use(grid, i ? "grid 2" : "grid 1");
    }
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, grid);
    MPI_Cart_sub(grid, (int[]){0, 1}, &row);
    use_once(row, rank / 2 ? "row 1" : "row 0");
}

static MPI_Comm parents[2], hidden[2];

/* Even ranks start in the one order, and odd ranks in the other. */
static void *make(void *parent) {
    int which = (MPI_Comm *)parent - parents;
    MPI_Comm comm;
    if (which == rank % 2) usleep(20000);
    MPI_Comm_dup(parents[which], &comm);
    use_once(comm, which ? "thread 1" : "thread 0");
    return NULL;
}

static void threads(void) {
    pthread_t ids[2];
    for (int i = 0; i < 2; i++) MPI_Comm_dup(WORLD, parents + i), use(parents[i], i ? "parent 1" : "parent 0");
    for (int i = 0; i < 2; i++) pthread_create(ids + i, NULL, make, parents + i);
    for (int i = 0; i < 2; i++) pthread_join(ids[i], NULL);
}

static int make_hidden(MPI_Comm comm, int key, void *value, void *state) {
    return MPI_Comm_dup(WORLD, hidden) || MPI_Comm_dup(WORLD, hidden + 1);
}

/* The ranks come upon communicators from a callback in different orders. */
static void callbacks(void) {
    int key, value = 0;
    MPI_Request requests[2];
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, make_hidden, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
    for (int i = 0; i < 2; i++)
        MPI_Isend(&value, i ^ rank % 2, MPI_INT, rank ^ 1, i ^ rank % 2, hidden[i ^ rank % 2], requests + i);
    for (int i = 0; i < 2; i++) MPI_Recv(&key, 1, MPI_INT, rank ^ 1, i, hidden[i], MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    use_once(hidden[0], "hidden"), use_once(hidden[1], NULL);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &rank);
    MPI_Comm_rank(WORLD, &rank);
    copies(), parts(), bridges(), grids(), threads(), callbacks();
    return MPI_Finalize();
}
