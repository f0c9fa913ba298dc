/* Passes messages around all ranks, both ways, for about a third of a second. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size, sent = 0, received;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < 10; round++) {
        int step = round % 2 ? 1 : size - 1;
        MPI_Request request;
        MPI_Isend(&sent, 1, MPI_INT, (rank + step) % size, round, MPI_COMM_WORLD, &request);
        usleep(30000);
        MPI_Recv(&received, 1, MPI_INT, (rank + size - step) % size, round, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
}
