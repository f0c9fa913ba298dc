/* Its arguments are the visits of `leaf`, the milliseconds of `nap` and the bytes of a reduction. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>
#include "../keep.h"

KEEP void leaf(void) { __asm__ volatile(""); }
KEEP void nap(int milliseconds) { usleep(1000 * milliseconds); }

int main(int argc, char **argv) {
    static char out[64], in[64];
    MPI_Init(0, 0);
    for (int visits = atoi(argv[1]); visits; visits--) leaf();
    nap(atoi(argv[2]));
    MPI_Allreduce(out, in, atoi(argv[3]), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    return MPI_Finalize();
}
