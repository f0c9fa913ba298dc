#include <mpi.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
#pragma omp parallel num_threads(2)
    {
        volatile int busy = 1;
        (void)busy;
    }
    return MPI_Finalize();
}
