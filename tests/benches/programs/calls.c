/* Cheap MPI calls: calls rank|send|ping-pong|requests|allreduce */
#include "timing.h"
#include <mpi.h>
#include <string.h>

#define CALLS 6000
static int rank;
static double out, in;

static void ask_rank(void)
{
    for (int i = 0; i < CALLS; i++)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static void send_to_self(void)
{
    for (int i = 0; i < CALLS / 2; i++) {
        MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void ping_pong(void)
{
    for (int i = 0; i < CALLS; i++) {
        if (i % 2 == rank)
            MPI_Send(&out, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(&in, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void requests(void)
{
    MPI_Request pair[2];
    MPI_Status statuses[2];
    for (int i = 0; i < CALLS / 3; i++) {
        MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pair[0]);
        MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pair[1]);
        MPI_Waitall(2, pair, statuses);
    }
}

static void allreduce(void)
{
    for (int i = 0; i < CALLS; i++)
        MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    const char *names[] = {"rank", "send", "ping-pong", "requests", "allreduce"};
    void (*work[])(void) = {ask_rank, send_to_self, ping_pong, requests, allreduce};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 5; i++)
        if (!strcmp(argv[1], names[i]))
            time_in_turns(work[i], CALLS, rank == 0);
    MPI_Finalize();
    return 0;
}
