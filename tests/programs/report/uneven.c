/* Rank 1 naps while rank 0 waits for its message. Then both run two threads. */
#include <mpi.h>
#include <unistd.h>

__attribute__((noinline)) void nap(int milliseconds)
{
    usleep(1000 * milliseconds);
}

int main(int argc, char **argv)
{
    int rank, provided;
    double message[125] = {0};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        nap(500);
        MPI_Send(message, 125, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(message, 125, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
#pragma omp parallel num_threads(2)
    nap(10);
    return MPI_Finalize();
}
