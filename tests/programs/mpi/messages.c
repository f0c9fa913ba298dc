/* Point-to-point calls between two ranks. Each function is one case. */
#include <mpi.h>
#include "../keep.h"

#define WORLD MPI_COMM_WORLD
#define MANY 200

static int rank, other, out[MANY], in[MANY];

KEEP void blocking(void) {
    MPI_Status status;
    if (rank == 0) {
        MPI_Send(out, 2, MPI_INT, 1, 0, WORLD);
        MPI_Ssend(out, 3, MPI_DOUBLE, 1, 0, WORLD);
    } else {
        MPI_Recv(in, 50, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 50, MPI_DOUBLE, 0, 0, WORLD, &status);
    }
}

KEEP void exchange(void) {
    MPI_Sendrecv(out, 1 + rank, MPI_INT, other, 0, in, 9, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 5, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, rank ? 0 : MPI_PROC_NULL, 0,
                         WORLD, MPI_STATUS_IGNORE);
}

KEEP void nobody(void) {
    MPI_Request requests[2];
    MPI_Send(out, 2, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 2, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 2, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 2, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* The type has gaps, and is freed before the message has arrived. */
KEEP void derived(void) {
    MPI_Datatype type;
    MPI_Request request;
    MPI_Type_vector(3, 2, 5, MPI_INT, &type);
    MPI_Type_commit(&type);
    if (rank == 0)
        MPI_Isend(out, 2, type, 1, 0, WORLD, &request);
    else
        MPI_Irecv(in, 4, type, 0, 0, WORLD, &request);
    MPI_Type_free(&type);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 1 gets requests for messages of 4 and 8 bytes, with a null request between them. */
static inline __attribute__((always_inline)) int post(MPI_Request requests[3]) {
    requests[1] = MPI_REQUEST_NULL;
    for (int i = 0; i < 2; i++)
        if (rank == 0)
            MPI_Send(out, 1 + i, MPI_INT, 1, i, WORLD);
        else
            MPI_Irecv(in + 10 * i, 10, MPI_INT, 0, i, WORLD, &requests[2 * i]);
    return rank == 1;
}

KEEP void completions(int ignore) {
    MPI_Request r[3];
    MPI_Status statuses[3], *all = ignore ? MPI_STATUSES_IGNORE : statuses;
    MPI_Status *one = ignore ? MPI_STATUS_IGNORE : statuses;
    int flag, index, count, indices[3];
    if (post(r))
        for (int i = 0; i < 3; i++) MPI_Wait(&r[i], one);
    if (post(r)) MPI_Waitall(3, r, all);
    if (post(r))
        do MPI_Waitany(3, r, &index, one); while (index != MPI_UNDEFINED);
    if (post(r))
        do MPI_Waitsome(3, r, &count, indices, all); while (count != MPI_UNDEFINED);
    if (post(r))
        for (int i = 0; i < 3; i += flag) MPI_Test(&r[i], &flag, one);
    if (post(r))
        do MPI_Testall(3, r, &flag, all); while (!flag);
    if (post(r))
        do MPI_Testany(3, r, &index, &flag, one); while (!flag || index != MPI_UNDEFINED);
    if (post(r))
        do MPI_Testsome(3, r, &count, indices, all); while (count != MPI_UNDEFINED);
    if (post(r)) {
        for (int i = 0; i < 3; i += flag) MPI_Request_get_status(r[i], &flag, one);
        MPI_Waitall(3, r, all);
    }
}

KEEP void many(void) {
    MPI_Request requests[2 * MANY];
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(in + i, 1, MPI_INT, other, i, WORLD, &requests[2 * i]);
        MPI_Isend(out + i, 1, MPI_INT, other, i, WORLD, &requests[2 * i + 1]);
    }
    MPI_Waitall(2 * MANY, requests, MPI_STATUSES_IGNORE);
}

KEEP void persistent(void) {
    MPI_Request requests[2];
    MPI_Recv_init(in, 10, MPI_INT, other, 0, WORLD, &requests[0]);
    MPI_Send_init(out, 1 + rank, MPI_INT, other, 0, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 2; i++) MPI_Start(&requests[i]);
    for (int i = 0; i < 4; i++) MPI_Wait(&requests[i % 2], MPI_STATUS_IGNORE);
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}

/* Each start comes while MPI is still busy with the message before. */
KEEP void buffered(void) {
    static char buffer[1 << 20], message[100000];
    MPI_Request request;
    void *address;
    int size;
    if (rank == 0) {
        MPI_Buffer_attach(buffer, sizeof buffer);
        MPI_Bsend_init(message, sizeof message, MPI_CHAR, 1, 0, WORLD, &request);
        for (int i = 0; i < 3; i++) {
            MPI_Start(&request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        MPI_Barrier(WORLD);
        MPI_Request_free(&request);
        MPI_Buffer_detach(&address, &size);
    } else {
        MPI_Barrier(WORLD);
        for (int i = 0; i < 3; i++)
            MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

KEEP void matched(void) {
    MPI_Message message;
    MPI_Request request;
    if (rank == 0) {
        MPI_Send(out, 3, MPI_INT, 1, 0, WORLD);
        MPI_Send(out, 4, MPI_INT, 1, 0, WORLD);
        return;
    }
    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 10, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Mprobe(0, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 10, MPI_INT, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

KEEP void abandoned(void) {
    MPI_Request request;
    MPI_Irecv(in, 10, MPI_INT, other, 99, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isend(out, 6, MPI_INT, other, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Recv(in, 10, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    blocking();
    exchange();
    nobody();
    derived();
    completions(0);
    completions(1);
    many();
    persistent();
    buffered();
    matched();
    abandoned();
    return MPI_Finalize();
}
