/* The least of MPI: a program, or a library for loader.c. */
#include <mpi.h>
#include <stdio.h>

int main(void) {
    int rank, ranks = 1;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("%d ranks\n", ranks);
    return MPI_Finalize();
}
