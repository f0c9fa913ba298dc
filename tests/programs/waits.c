/* Says that it has started, and runs until its input ends. With -DMPI it is an MPI program. */
#include <stdio.h>
#ifdef MPI
#include <mpi.h>
#endif

int main(int argc, char **argv)
{
#ifdef MPI
    MPI_Init(&argc, &argv);
#endif
    fputs("started\n", stderr);
    while (argc > 1 && getchar() != EOF) {
    }
#ifdef MPI
    MPI_Finalize();
#endif
    return 0;
}
