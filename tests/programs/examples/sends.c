/* Each rank sends its neighbour two messages of 100 bytes, and one of 4096 without blocking. */
#include <mpi.h>

int main(int argc, char **argv) {
    static char out[4096], in[4096];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Request request;
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(in, 100, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &request);
        MPI_Send(out, 100, MPI_BYTE, next, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Isend(out, 4096, MPI_BYTE, next, 0, MPI_COMM_WORLD, &request);
    MPI_Recv(in, 4096, MPI_BYTE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
}
