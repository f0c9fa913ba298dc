/* Makes a few calls. What else it does depends on how it is built, and on its argument. */
#include "../keep.h"
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static volatile int sink;
static sem_t started;

KEEP void leaf(void) { sink++; }

KEEP void *never_ends(void *unused)
{
    for (sem_post(&started);; usleep(10))
        leaf();
}

int main(int argc, char **argv)
{
#if defined WITH_MPI
    int rank, words[3] = {0};
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Send(words, 3, MPI_INT, 1, 7, MPI_COMM_WORLD);
    if (rank == 1) {
        MPI_Irecv(words, 3, MPI_INT, 0, 7, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(words, 2, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Finalize();
#elif defined _OPENMP
    for (volatile int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
        leaf();
    }
#else
    pthread_t thread;
    sem_init(&started, 0, 0);
    if (argv[argc - 1][0] == 't' && pthread_create(&thread, 0, never_ends, 0) == 0)
        sem_wait(&started);
    leaf();
#endif
    return 0;
}
