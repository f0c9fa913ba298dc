/* Threads of one rank that make and complete requests at the same time. */
#include <mpi.h>
#include <pthread.h>
#include "../keep.h"

enum { THREADS = 4, ROUNDS = 5000 };

KEEP void *talk(void *number) {
    int tag = (int)(long)number, out[THREADS] = {0}, in[THREADS];
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request receive, send;
        MPI_Irecv(in, THREADS, MPI_INT, 0, tag, MPI_COMM_WORLD, &receive);
        MPI_Issend(out, 1 + tag, MPI_INT, 0, tag, MPI_COMM_WORLD, &send);
        MPI_Waitall(1, &send, MPI_STATUSES_IGNORE);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
    }
    return 0;
}

int main(void) {
    int provided;
    pthread_t threads[THREADS];
    MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE) return 1;
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, talk, (void *)i);
    for (long i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
    return MPI_Finalize();
}
