/* Makes argv[1] visits in each of two phases. Another argument closes all files between them.
 * With -DMPI the first phase is before MPI_Init. With -fopenmp the second is on two threads. */
#include "../keep.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef MPI
#include <mpi.h>
#endif

KEEP void leaf(void) {}

KEEP void early(long visits)
{
    while (visits-- > 0)
        leaf();
}

KEEP void late(long visits)
{
#pragma omp parallel num_threads(2)
    for (long visit = 0; visit < visits; visit++)
        leaf();
}

int main(int argc, char **argv)
{
    long visits = atol(argv[1]);
    int rank = 0;
    early(visits);
#ifdef MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    /* As a daemon would. */
    if (argc > 2)
        for (int descriptor = 3; descriptor < 100; descriptor++)
            close(descriptor);
    late(visits);
#ifdef MPI
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    if (rank == 0)
        puts("done");
}
