/* Two ranks on a grid use a window and a file. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank, memory[4] = {0}, own[4] = {1, 2, 3, 4};
    MPI_Comm ring;
    MPI_Group all, other;
    MPI_Win window;
    MPI_File file;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int peer = !rank;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);

    MPI_Win_create(memory, sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(own, 2, MPI_INT, peer, 0, 2, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window);
    MPI_Get(own, 1, MPI_INT, peer, 3, 1, MPI_INT, window);
    MPI_Win_unlock(peer, window);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    MPI_Group_incl(all, 1, &peer, &other);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Accumulate(own, 3, MPI_INT, peer, 0, 3, MPI_INT, MPI_SUM, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Win_free(&window);

    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 16 * rank, own, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_seek(file, 16 * rank + 4, MPI_SEEK_SET);
    MPI_File_iread(file, own, 2, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        MPI_File_delete("data", MPI_INFO_NULL);
    MPI_Finalize();
}
