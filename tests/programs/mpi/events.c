/* Calls whose events are the same in every run. It takes three ranks, and the name of a scene. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define SCENE(name) if (!strcmp(argv[1], #name)) name()

static int rank, next, previous, out[64], in[64], flag, which;
static const int counts[] = {1, 2, 3}, ones[] = {1, 1, 1}, offsets[] = {0, 8, 16};
static MPI_Request r[3];

static void messages(void) {
    MPI_Irecv(in, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, r);
    MPI_Ssend(out, 1 + rank, MPI_INT, next, 10 + rank, WORLD);
    MPI_Wait(r, IGNORE);
    MPI_Sendrecv(out, 2, MPI_INT, next, rank, in, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, IGNORE);

    /* Sends that complete at once may share a handle. */
    for (int i = 0; i < 3; i++) MPI_Isend(out, i, MPI_INT, next, i, WORLD, r + i);
    for (int i = 0; i < 3; i++) MPI_Recv(in, 64, MPI_INT, previous, i, WORLD, IGNORE);
    MPI_Waitall(3, r, MPI_STATUSES_IGNORE);

    MPI_Recv_init(in, 64, MPI_INT, previous, 4, WORLD, r);
    MPI_Send_init(out, 4, MPI_INT, next, 4, WORLD, r + 1);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, r);
        for (flag = 0; !flag;) MPI_Testall(2, r, &flag, MPI_STATUSES_IGNORE);
    }
    MPI_Wait(r, IGNORE);
    MPI_Request_free(r), MPI_Request_free(r + 1);

    MPI_Irecv(in, 1, MPI_INT, previous, 5, WORLD, r + 1);
    MPI_Cancel(r + 1);
    MPI_Waitany(2, r, &which, IGNORE);
}

static void collectives(void) {
    const int own[] = {counts[rank], counts[rank], counts[rank]};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT};
    MPI_Barrier(WORLD);
    MPI_Bcast(out, 1, MPI_INT, 1, WORLD);
    MPI_Gather(out, 1, MPI_INT, in, 1, MPI_INT, 0, WORLD);
    MPI_Gatherv(out, counts[rank], MPI_INT, in, counts, offsets, MPI_INT, 0, WORLD);
    MPI_Scatter(out, 1, MPI_INT, in, 1, MPI_INT, 2, WORLD);
    MPI_Scatterv(out, counts, offsets, MPI_INT, in, counts[rank], MPI_INT, 0, WORLD);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, WORLD);
    MPI_Allgatherv(out, counts[rank], MPI_INT, in, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, WORLD);
    MPI_Alltoallv(out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT, WORLD);
    MPI_Alltoallw(out, ones, offsets, types, in, ones, offsets, types, WORLD);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 2, WORLD);
    MPI_Reduce_scatter(out, in, ones, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Ibarrier(WORLD, r);
    MPI_Ibcast(out, 2, MPI_INT, 0, WORLD, r + 1);
    MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
}

static void communicators(void) {
    MPI_Comm comm, inter;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(WORLD, &comm);
        MPI_Sendrecv_replace(in, 1, MPI_INT, next, 0, previous, 0, comm, IGNORE);
        MPI_Comm_free(&comm);
    }
    MPI_Comm_idup(WORLD, &comm, r);
    MPI_Wait(r, IGNORE);
    MPI_Comm_free(&comm);

    MPI_Comm_split(WORLD, rank == 2, 0, &comm);
    MPI_Intercomm_create(comm, 0, WORLD, rank == 2 ? 0 : 2, 0, &inter);
    for (int root = 0; root < 2; root++)
        MPI_Bcast(out, 1, MPI_INT, rank == 2 ? root : rank == root ? MPI_ROOT : MPI_PROC_NULL, inter);
    MPI_Bcast(out, 1, MPI_INT, rank == 2 ? MPI_ROOT : 0, inter);
    MPI_Comm_split(WORLD, rank == 0 ? MPI_UNDEFINED : 0, 0, &comm);
}

static void matched(void) {
    MPI_Comm comm;
    MPI_Message message;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Isend(out, 1, MPI_INT, next, 1, comm, r);
    MPI_Isend(out, 2, MPI_INT, next, 2, WORLD, r + 1);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &message, IGNORE);
    MPI_Mrecv(in, 64, MPI_INT, &message, IGNORE);
    for (flag = 0; !flag;) MPI_Improbe(previous, 2, WORLD, &flag, &message, IGNORE);
    MPI_Imrecv(in, 64, MPI_INT, &message, r + 2);
    MPI_Waitall(3, r, MPI_STATUSES_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, IGNORE);
    MPI_Mrecv(in, 64, MPI_INT, &message, IGNORE);
}

/* Requests are freed before their messages have come, and after. */
static void freed(void) {
    MPI_Irecv(in, 8, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, r);
    MPI_Request_free(r);
    MPI_Irecv(in + 8, 8, MPI_INT, previous, 2, WORLD, r);
    MPI_Barrier(WORLD);
    MPI_Isend(out, 1, MPI_INT, next, 1, WORLD, r + 1);
    MPI_Request_free(r + 1);
    MPI_Ssend(out, 2, MPI_INT, next, 2, WORLD);
    MPI_Sendrecv(out, 0, MPI_INT, next, 3, in, 0, MPI_INT, previous, 3, WORLD, IGNORE);
    MPI_Request_free(r);
    MPI_Irecv(in + 16, 1, MPI_INT, previous, 4, WORLD, r + 2);
    MPI_Cancel(r + 2), MPI_Request_free(r + 2);
    for (int i = 0; i < 3; i++)
        if (r[i] != MPI_REQUEST_NULL) MPI_Abort(WORLD, 1);
}

/* More than 4 GiB, in blocks that all lie in one place. One rank is enough for this scene. */
static void large(void) {
    static char from[1 << 16], to[1 << 16];
    MPI_Datatype type;
    MPI_Type_vector((1 << 16) + 1, sizeof from, 0, MPI_BYTE, &type), MPI_Type_commit(&type);
    MPI_Sendrecv(from, 1, type, 0, 0, to, 1, type, 0, 0, WORLD, IGNORE);
    MPI_Type_free(&type);
    /* The handle is used again, with another size. */
    MPI_Type_contiguous(3, MPI_INT, &type), MPI_Type_commit(&type);
    MPI_Sendrecv(from, 1, type, 0, 0, to, 2, type, 0, 0, WORLD, IGNORE);
    MPI_Type_free(&type);
}

static void polling(void) {
    MPI_Irecv(in, 1, MPI_INT, 0, 1, MPI_COMM_SELF, r);
    MPI_Irecv(in + 1, 1, MPI_INT, 0, 2, MPI_COMM_SELF, r + 1);
    MPI_Testany(2, r, &which, &flag, IGNORE);
    MPI_Send(out, 1, MPI_INT, 0, 2, MPI_COMM_SELF);
    MPI_Waitany(2, r, &which, IGNORE);
    MPI_Send(out, 1, MPI_INT, 0, 1, MPI_COMM_SELF);
    MPI_Wait(r, IGNORE);
}

/* Errors on the other communicators are still fatal. */
static void errors(void) {
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int failed = !!MPI_Send(out, 1, MPI_DATATYPE_NULL, next, 0, comm);
    failed += !!MPI_Send(out, -1, MPI_INT, next, 0, comm);
    failed += !!MPI_Send(out, 1, MPI_INT, next, -5, comm);
    failed += !!MPI_Isend(out, 1, MPI_INT, 3, 0, comm, r);
    failed += !!MPI_Isend(NULL, 1, MPI_INT, next, 0, comm, r);
    failed += !!MPI_Bcast(out, 1, MPI_DATATYPE_NULL, 0, comm);
    failed += !!MPI_Ibcast(out, 1, MPI_INT, 3, comm, r);
    if (failed != 7) MPI_Abort(WORLD, 1);
}

static MPI_Comm source = MPI_COMM_SELF, inner;
static int make_inner(MPI_Comm comm, int key, void *state, void *from, void *to, int *is_copied) {
    *is_copied = 1;
    *(void **)to = from;
    return MPI_Comm_dup(source, &inner);
}
static int free_inner(MPI_Comm comm, int key, void *value, void *state) {
    return inner == MPI_COMM_NULL ? MPI_SUCCESS : MPI_Comm_free(&inner);
}

/* Libraries keep communicators of their own in attributes. */
static void callbacks(void) {
    int key;
    MPI_Comm comm, all;
    MPI_Comm_dup(WORLD, &all);
    MPI_Comm_create_keyval(make_inner, free_inner, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(WORLD, &comm);
        MPI_Barrier(inner);
        MPI_Comm_free(&comm);
        source = all;
    }
}

static void newer(void) {
#if MPI_VERSION >= 4
    MPI_Isendrecv(out, 1, MPI_INT, next, 1, in, 1, MPI_INT, previous, 1, WORLD, r);
    MPI_Wait(r, IGNORE);
    MPI_Sendrecv_c(out, 2, MPI_INT, next, 2, in, 64, MPI_INT, previous, 2, WORLD, IGNORE);
    MPI_Psend_init(out, 2, 3, MPI_INT, next, 3, WORLD, MPI_INFO_NULL, r);
    MPI_Precv_init(in, 2, 3, MPI_INT, previous, 3, WORLD, MPI_INFO_NULL, r + 1);
    MPI_Allreduce_init(out + 8, in + 8, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, r + 2);
    MPI_Startall(3, r);
    MPI_Pready_range(0, 1, r[0]);
    MPI_Waitall(3, r, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 3; i++) MPI_Request_free(r + i);
#endif
}

static MPI_Comm parents[4];

static void *talk(void *parent) {
    int tag = (MPI_Comm *)parent - parents, buffer[4];
    for (int i = 0; i < 100; i++) {
        MPI_Comm comm;
        MPI_Request send, receive;
        MPI_Comm_dup(parents[tag], &comm);
        MPI_Irecv(buffer, 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &receive);
        MPI_Isend(out, tag, MPI_INT, 0, tag, comm, &send);
        MPI_Wait(&receive, IGNORE);
        MPI_Wait(&send, IGNORE);
        MPI_Comm_free(&comm);
    }
    return NULL;
}

/* One rank is enough for this scene. */
static void threads(void) {
    pthread_t ids[4];
    for (int i = 0; i < 4; i++) MPI_Comm_dup(MPI_COMM_SELF, parents + i);
    for (int i = 0; i < 4; i++) pthread_create(ids + i, NULL, talk, parents + i);
    for (int i = 0; i < 4; i++) pthread_join(ids[i], NULL);
}

int main(int argc, char **argv) {
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &flag);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 3, previous = (rank + 2) % 3;
    SCENE(messages);
    SCENE(collectives);
    SCENE(communicators);
    SCENE(matched);
    SCENE(freed);
    SCENE(large);
    SCENE(polling);
    SCENE(errors);
    SCENE(callbacks);
    SCENE(newer);
    SCENE(threads);
    return MPI_Finalize();
}
