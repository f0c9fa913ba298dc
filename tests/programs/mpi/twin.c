/* The same calls as twin.F90, on two ranks. */
#include <mpi.h>
#include <stdio.h>
#include "../keep.h"

static int farewell(MPI_Comm comm, int key, void *value, void *state) {
    printf("deleted %d\n", (int)(long)value);
    return MPI_SUCCESS;
}

KEEP void work(void) {
    int rank, size, key, out[4] = {0}, in[8], counts[2] = {1, 2}, offsets[2] = {0, 4};
    MPI_Request requests[2];
    MPI_Comm line;
    MPI_File file;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Irecv(in, 8, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 1 + rank, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(out, 3, MPI_INT, 1 - rank, 0, in, 8, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, out, 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Gatherv(out, 1 + rank, MPI_INT, in, counts, offsets, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Cart_rank(line, (int[]){0}, &size);
    MPI_Comm_free(&line);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_all(file, out, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    for (long value = 1; value <= 2 && rank == 0; value++) {
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &key, 0);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)value);
    }
}

int main(void) {
    int rank, finalized;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work();
    MPI_Finalize();
    MPI_Finalized(&finalized);
    if (rank == 0) printf("finalized %c\n", finalized ? 'T' : 'F');
}
