/* Two ranks repeat the one kind of MPI work that the argument names. */
#include <mpi.h>
#include <string.h>

#define REPEAT(name, times) \
    for (int round = 0; round < (strcmp(argv[1], name) ? 0 : times); round++)

int main(int argc, char **argv)
{
    static char out[70000], in[70000];
    int rank, done;
    MPI_Request requests[2];
    MPI_Comm world = MPI_COMM_WORLD, copy;
    MPI_Win window;
    MPI_File file;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(world, &rank);
    int peer = 1 - rank;
    /* Each rank talks to itself where it can, since the two may have to share a core. */
    MPI_Comm self = MPI_COMM_SELF;

    REPEAT("send", 5000) {
        if (rank == 0)
            MPI_Send(out, 0, MPI_CHAR, peer, 0, world);
        else
            MPI_Recv(in, 0, MPI_CHAR, peer, 0, world, MPI_STATUS_IGNORE);
    }
    REPEAT("large", 5000)
        MPI_Sendrecv(out, 70000, MPI_CHAR, 0, 100000, in, 70000, MPI_CHAR, 0, 100000, self,
                     MPI_STATUS_IGNORE);
    REPEAT("isend", 5000) {
        MPI_Irecv(in, 8, MPI_CHAR, 0, 1, self, &requests[0]);
        MPI_Isend(out, 8, MPI_CHAR, 0, 1, self, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    REPEAT("persistent", 1) {
        MPI_Recv_init(in, 8, MPI_CHAR, 0, 1, self, &requests[0]);
        MPI_Send_init(out, 8, MPI_CHAR, 0, 1, self, &requests[1]);
        REPEAT("persistent", 5000) {
            MPI_Startall(2, requests);
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        }
    }
    REPEAT("poll", 1) {
        MPI_Irecv(in, 8, MPI_CHAR, 0, 1, self, &requests[0]);
        REPEAT("poll", 10000)
            MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
        MPI_Send(out, 8, MPI_CHAR, 0, 1, self);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    REPEAT("barrier", 10000)
        MPI_Barrier(self);
    REPEAT("allreduce", 10000)
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, self);
    REPEAT("ibcast", 5000) {
        MPI_Ibcast(out, 70000, MPI_CHAR, 0, self, &requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    REPEAT("communicators", 2000) {
        MPI_Comm_dup(self, &copy);
        MPI_Comm_free(&copy);
    }
    REPEAT("window", 1) {
        MPI_Win_create(in, 64, 1, MPI_INFO_NULL, self, &window);
        REPEAT("window", 2000) {
            MPI_Win_fence(0, window);
            MPI_Put(out, 8, MPI_CHAR, 0, 0, 8, MPI_CHAR, window);
            MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
            MPI_Accumulate(out, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
            MPI_Win_unlock(0, window);
        }
        MPI_Win_free(&window);
    }
    REPEAT("file", 1) {
        MPI_File_open(world, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
        REPEAT("file", 2000) {
            MPI_File_write_at(file, 8 * (2 * round + rank), out, 8, MPI_CHAR, MPI_STATUS_IGNORE);
            MPI_File_seek(file, 0, MPI_SEEK_SET);
            MPI_File_read(file, in, 8, MPI_CHAR, MPI_STATUS_IGNORE);
        }
        MPI_File_close(&file);
    }
    return MPI_Finalize();
}
