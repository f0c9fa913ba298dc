/* Rank r sends r + 1 doubles around a ring, twice. Then thread t works t + 1 times. */
#include "keep.h"
#include <mpi.h>
#include <omp.h>
#include <unistd.h>

KEEP static void work(void)
{
    usleep(2000);
}

int main(int argc, char **argv)
{
    int rank, size, provided;
    double out[16] = {0}, in[16];
    MPI_Request request;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < 2; round++) {
        MPI_Irecv(in, 16, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
        MPI_Send(out, rank + 1, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
#pragma omp parallel num_threads(5)
    for (int turn = 0; turn <= omp_get_thread_num(); turn++) {
        work();
    }
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
