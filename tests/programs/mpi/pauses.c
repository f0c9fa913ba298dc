/* Two ranks make things while recording is off, and use them when it is on again. */
#include <mpi.h>
#include <scorep/SCOREP_User.h>

int main(int argc, char **argv) {
    int rank, out = 0, in[2], *memory;
    MPI_Comm comm;
    MPI_Win win;
    MPI_File file;
    MPI_Request requests[4];
    SCOREP_RECORDING_OFF();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Win_allocate(sizeof out, 1, MPI_INFO_NULL, comm, &memory, &win);
    MPI_File_open(comm, "data", MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_Irecv(in, 1, MPI_INT, !rank, 0, comm, requests);
    MPI_Ibarrier(comm, requests + 1);
    MPI_Isend(&out, 1, MPI_INT, !rank, 1, comm, requests + 2);
    MPI_Recv(in + 1, 1, MPI_INT, !rank, 1, comm, MPI_STATUS_IGNORE);
    MPI_Send_init(&out, 1, MPI_INT, !rank, 0, comm, requests + 3);
    SCOREP_RECORDING_ON();

    MPI_Pcontrol(0);
    MPI_Start(requests + 3);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Win_fence(0, win);
    MPI_Put(&out, 1, MPI_INT, !rank, 0, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    MPI_File_write_at(file, 4 * rank, &out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Request_free(requests + 3), MPI_File_close(&file), MPI_Win_free(&win), MPI_Comm_free(&comm);
    return MPI_Finalize();
}
