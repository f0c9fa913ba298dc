/* Two ranks read and write a file in every way. */
#include <mpi.h>
#include <stdio.h>

#define IGNORE MPI_STATUS_IGNORE

static int rank, data[64];
static MPI_File file;
static MPI_Request request;

static void blocking(void) {
    MPI_File_write_at(file, 100 * rank, data, 1 + rank, MPI_INT, IGNORE);
    MPI_File_write_at_all(file, 200 + 100 * rank, data, rank ? 0 : 3, MPI_INT, IGNORE);
    MPI_File_write_ordered(file, data, 2, MPI_INT, IGNORE);
    MPI_File_sync(file), MPI_Barrier(MPI_COMM_WORLD), MPI_File_sync(file);
    /* The file ends first. */
    MPI_File_seek(file, -8, MPI_SEEK_END);
    MPI_File_read(file, data, 10, MPI_INT, IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void immediate(void) {
    MPI_File_iwrite_at(file, 400 + 100 * rank, data, 4, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    MPI_File_iread(file, data, 5, MPI_INT, &request);
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

static void split(void) {
    MPI_File_write_at_all_begin(file, 600 + 100 * rank, data, 6, MPI_INT);
    MPI_File_write_at_all_end(file, data, IGNORE);
    MPI_File_read_all_begin(file, data, 7, MPI_INT);
    MPI_File_read_all_end(file, data, IGNORE);
}

static void own(void) {
    char name[16];
    snprintf(name, sizeof name, "own.%d", rank);
    int mode = MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_open(MPI_COMM_SELF, name, mode, MPI_INFO_NULL, &file);
    if (MPI_File_read(file, data, 1, MPI_INT, IGNORE) == MPI_SUCCESS) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_File_close(&file);
    if (MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    blocking(), immediate(), split();
    MPI_File_close(&file);
    own();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_File_delete("shared", MPI_INFO_NULL);
    return MPI_Finalize();
}
