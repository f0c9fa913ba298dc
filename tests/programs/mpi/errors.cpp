// Calls that fail, on one rank.
#include <mpi.h>

#include <csetjmp>
#include <cstdio>

#include "../keep.h"

static const MPI_Comm WORLD = MPI_COMM_WORLD;
static int out[8], in[8], errors;
static std::jmp_buf before_the_call;

static void count(MPI_Comm *, int *, ...) { errors++; }
static void jump(MPI_Comm *, int *, ...) { std::longjmp(before_the_call, 1); }
static void raise(MPI_Comm *, int *code, ...) { throw *code; }

extern "C" {

KEEP void handle_with(MPI_Comm_errhandler_function *function) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

KEEP void bad_arguments() {
    MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD);
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_NULL);
    MPI_Waitall(2, nullptr, MPI_STATUSES_IGNORE);
    MPI_Request_free(nullptr);
    std::printf("%d errors\n", errors);
}

KEEP void truncated() {
    MPI_Request requests[2];
    MPI_Irecv(in, 2, MPI_INT, 0, 0, WORLD, &requests[0]);
    MPI_Irecv(in + 2, 1, MPI_INT, 0, 1, WORLD, &requests[1]);
    MPI_Send(out, 2, MPI_INT, 0, 0, WORLD);
    MPI_Ssend(out, 4, MPI_INT, 0, 1, WORLD);
    std::printf("failed %d\n", MPI_Waitall(2, requests, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
}

KEEP void deeper(int levels) {
    volatile char untouched[4096];
    untouched[0] = 0;
    if (levels) deeper(levels - 1); else MPI_Barrier(WORLD);
}

KEEP void jumps() {
    if (!setjmp(before_the_call)) MPI_Send(out, 1, MPI_INT, 99, 0, WORLD);
    deeper(1);
}

KEEP void throws() {
    try {
        MPI_Send(out, 1, MPI_INT, 99, 0, WORLD);
    } catch (int) {
        std::puts("caught");
    }
    deeper(1);
}
}

int main() {
    MPI_Init(nullptr, nullptr);
    handle_with(count);
    bad_arguments();
    truncated();
    handle_with(jump);
    jumps();
    handle_with(raise);
    throws();
    return MPI_Finalize();
}
