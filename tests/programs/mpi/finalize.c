/* Ways to end an MPI program of two ranks, chosen by the argument. Rank 0 prints what it sees. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include "../keep.h"

static int rank;
static const char *how;
#define IS(name) (strcmp(how, name) == 0)

KEEP int farewell(MPI_Comm comm, int key, void *name, void *state) {
    int finalized, ranks = 1;
    MPI_Finalized(&finalized);
    if (comm == MPI_COMM_SELF) MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0 && comm == MPI_COMM_SELF) printf("%s: finalized %d, ranks %d\n", (char *)name, finalized, ranks);
    if (rank == 0 && comm != MPI_COMM_SELF) puts(name);
    return MPI_SUCCESS;
}

KEEP int attach(MPI_Comm comm, char *name) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &key, 0);
    MPI_Comm_set_attr(comm, key, name);
    return key;
}

KEEP void end(void) {
    int finalized;
    MPI_Finalize();
    MPI_Finalized(&finalized);
    if (rank == 0) printf("finalized %d\n", finalized);
    fflush(stdout);
}

KEEP void afterwards(void) {}

__attribute__((destructor)) static void last(void) {
    if (IS("destructor")) end();
}

int main(int argc, char **argv) {
    enum { SIZE = 1 << 20 };
    static char message[SIZE / 2];
    char *buffer = mmap(0, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    how = argv[1];
    if (IS("atexit")) atexit(end);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (IS("atexit") || IS("destructor") || IS("never")) return 0;

    if (IS("callbacks")) {
        attach(MPI_COMM_WORLD, "world");
        attach(MPI_COMM_SELF, "first");
        int deleted = attach(MPI_COMM_SELF, "deleted"), freed = attach(MPI_COMM_SELF, "freed");
        MPI_Comm_delete_attr(MPI_COMM_SELF, deleted);
        MPI_Comm_free_keyval(&freed);
    }
    if (IS("buffered") && rank == 0) {
        MPI_Buffer_attach(buffer, SIZE);
        MPI_Bsend(message, sizeof message, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else if (IS("buffered")) {
        usleep(50000);
        MPI_Recv(message, sizeof message, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    clock_t before = clock();
    if (IS("late") && rank == 1) sleep(1);
    end();
    munmap(buffer, SIZE);
    afterwards();

    if (IS("late") && rank == 0) puts(clock() - before < CLOCKS_PER_SEC / 4 ? "slept" : "spun");
    if (IS("fork") && rank == 0) {
        if (fork() == 0) exit(0);
        wait(0);
    }
    if (IS("unflushed") && rank == 1) fputs("result\n", fopen("result", "w"));
    if (IS("unflushed") && rank == 0 && system("until test -s result; do sleep 0.01; done")) return 1;
    if (IS("pthread_exit")) pthread_exit(0);
    if (IS("_exit")) _exit(0);
    if (IS("exec")) execlp("true", "true", (char *)0);
    return 0;
}
