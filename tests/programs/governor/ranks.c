/* Each rank has a hot function of its own, and a short one that leads to MPI. */
#include <mpi.h>

#include "../keep.h"

static volatile long sum;

KEEP void even(void) { sum++; }
KEEP void odd(void) { sum += 2; }
KEEP void exchange(void) { MPI_Barrier(MPI_COMM_SELF); sum++; }

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 1000; step++) {
        exchange();
#pragma omp parallel num_threads(2)
        for (int i = 0; i < 10000; i++) rank % 2 ? odd() : even();
    }
    MPI_Finalize();
}
