/* What MPI 4.0 added to point-to-point communication, between two ranks. */
#include <mpi.h>

int main(void) {
    int rank, out[16] = {0}, in[16];
    MPI_Request request;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv_c(out, 1 + rank, MPI_INT, 1 - rank, 0, in, 16, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);

    MPI_Isendrecv(out, 3, MPI_INT, 1 - rank, 0, in, 3, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    if (rank == 0)
        MPI_Psend_init(out, 4, 2, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 4, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) MPI_Pready_range(0, 3, request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    MPI_Request_free(&request);
    return MPI_Finalize();
}
