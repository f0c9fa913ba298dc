/* The same calls as twin.F90, on two ranks. */
#include <assert.h>
#include "shared.h"

#define WORLD MPI_COMM_WORLD

static int out[12], in[12];

static void messages(int rank, int other) {
    int count, index, indices[2], flag;
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Datatype pair;
    MPI_Status status, statuses[2];
    MPI_Irecv(in, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Isend(out, 1 + rank, MPI_INT, other, 1, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, 3, MPI_INT, other, 2, in, 8, MPI_INT, other, 2, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    MPI_Send(out, 4, MPI_INT, MPI_PROC_NULL, 3, WORLD);

    if (rank == 0) MPI_Send(out, 4, MPI_INT, other, 4, WORLD);
    if (rank == 1) MPI_Recv(in, 4, MPI_INT, other, 4, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 6, MPI_INT, other, 5, WORLD, &requests[0]);
    MPI_Ssend(out, 5, MPI_INT, other, 5, WORLD);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);

    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Type_size(pair, &count);
    MPI_Recv_init(in, 3, pair, other, 6, WORLD, &requests[0]);
    MPI_Send_init(out, 3, pair, other, 6, WORLD, &requests[1]);
    MPI_Type_free(&pair);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Isend(out, 7, MPI_INT, other, 7, WORLD, &requests[1]);
    MPI_Mprobe(other, 7, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 8, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Waitsome(2, requests, &count, indices, MPI_STATUSES_IGNORE);
    MPI_Irecv(in, 1, MPI_INT, other, 8, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Test(&requests[0], &flag, &status);

    MPI_Waitall(0, requests, statuses);
    MPI_Waitany(0, requests, &index, &status);
    MPI_Waitsome(0, requests, &count, indices, statuses);
    MPI_Testall(0, requests, &flag, statuses);
    MPI_Testany(0, requests, &index, &flag, &status);
    MPI_Testsome(0, requests, &count, indices, statuses);

    MPI_Irecv(in, 9, MPI_INT, other, 9, WORLD, &requests[0]);
    int world = TO_NUMBER(Comm)(WORLD), request = TO_NUMBER(Request)(requests[0]);
    swap_requests_(&world, &other, &request);
    requests[0] = FROM_NUMBER(Request)(request);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

static void collectives(int rank) {
    int size, ones[] = {1, 1}, counts[] = {1, 2}, offsets[] = {0, 4}, other = 1 - rank;
    MPI_Aint far[] = {0, 4};
    MPI_Request request;
    MPI_Comm ring, part;
    MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Comm_size(WORLD, &size);
    MPI_Bcast(out, 3, MPI_INT, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, out, 4, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, WORLD);
    if (rank == 0) MPI_Scatter(out, 3, MPI_INT, MPI_IN_PLACE, 0, MPI_INT, 0, WORLD);
    if (rank == 1) MPI_Scatter(out, 0, MPI_INT, in, 3, MPI_INT, 0, WORLD);
    MPI_Gatherv(out, 1 + rank, MPI_INT, in, counts, offsets, MPI_INT, 0, WORLD);
    MPI_Alltoallw(out, ones, offsets, types, in, ones, offsets, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Iallreduce(MPI_IN_PLACE, out, 5, MPI_INT, MPI_MAX, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, &ring);
    MPI_Cart_rank(ring, (int[]){0}, &size);
    MPI_Cartdim_get(ring, &size);
    MPI_Topo_test(ring, &size);
    MPI_Cart_sub(ring, ones, &part);
    MPI_Neighbor_allgatherv(out, 1, MPI_INT, in, ones, offsets, MPI_INT, part);
    MPI_Comm_free(&part);
    MPI_Comm_free(&ring);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &other, ones, 1, &other, ones, MPI_INFO_NULL, 0, &ring);
    MPI_Neighbor_alltoallw(out, ones, far, types, in, ones, far, types, ring);
    MPI_Comm_free(&ring);
}

static void one_sided(int other) {
    static int exposed[8];
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, 4, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 3, MPI_INT, other, 0, 3, MPI_INT, window);
    MPI_Get(in, 2, MPI_INT, other, 4, 2, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window);
    MPI_Accumulate(out, 4, MPI_INT, other, 0, 4, MPI_INT, MPI_SUM, window);
    MPI_Win_unlock(other, window);
    MPI_Win_free(&window);
}

static void files(int rank) {
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 16 * rank, out, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 16 * rank, in, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static int farewell(MPI_Comm comm, int key, void *value, void *state) {
    say_deleted_(&(int){(long)value});
    return MPI_SUCCESS;
}

static void attributes(int rank) {
    int key, found, *bound;
    char text[9];
    MPI_Info info;
    MPI_Datatype type;
    for (long value = 1; value <= 2 - 2 * rank; value++) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &key, 0);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)value);
    }
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &found);
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, &type);
    MPI_Info_create(&info);
    MPI_Info_set(info, "colour", "green");
    MPI_Info_get(info, "colour", 8, text, &found);
    MPI_Info_free(&info);
}

int main(void) {
    int rank, finalized;
    MPI_Init(0, 0);
    MPI_Comm_rank(WORLD, &rank);
    messages(rank, 1 - rank);
    collectives(rank);
    one_sided(1 - rank);
    files(rank);
    attributes(rank);
    MPI_Finalize();
    MPI_Finalized(&finalized);
    assert(finalized);
}
