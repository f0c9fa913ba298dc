/* Another tool on the profiling interface. */
#include <mpi.h>
#include <stdio.h>

static int reductions;

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    reductions++;
    return PMPI_Allreduce(out, in, count, type, op, comm);
}

int MPI_Finalize(void) {
    int rank, all;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Reduce(&reductions, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("the tool saw %d\n", all);
    return PMPI_Finalize();
}
