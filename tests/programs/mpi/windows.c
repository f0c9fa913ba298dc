/* One-sided operations between two ranks, in every mode of synchronisation. */
#include <mpi.h>

static int rank, peer, memory[64], out[16], in[16];
static MPI_Win win;

static void fence(void) {
    MPI_Datatype sparse;
    MPI_Type_vector(3, 1, 2, MPI_INT, &sparse), MPI_Type_commit(&sparse);
    MPI_Win_fence(0, win);
    MPI_Put(out, 1 + rank, MPI_INT, peer, 0, 1 + rank, MPI_INT, win);
    MPI_Put(out, 1, sparse, peer, 4, 3, MPI_INT, win);
    MPI_Put(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, win);
    MPI_Get(in, 2, MPI_INT, peer, 8, 2, MPI_INT, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    MPI_Type_free(&sparse);
}

static void groups(void) {
    MPI_Group all, other;
    MPI_Win_get_group(win, &all), MPI_Group_incl(all, 1, &peer, &other);
    MPI_Win_post(other, 0, win);
    MPI_Win_test(win, in);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_start(other, 0, win);
    MPI_Group_free(&other);
    MPI_Accumulate(out, 4, MPI_INT, peer, 0, 4, MPI_INT, MPI_SUM, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
}

static void lock(void) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, win);
    MPI_Fetch_and_op(out, in, MPI_INT, peer, 0, MPI_SUM, win);
    MPI_Win_flush_local(peer, win);
    MPI_Compare_and_swap(out, out + 1, in + 1, MPI_INT, peer, 1, win);
    MPI_Win_flush(peer, win);
    MPI_Get_accumulate(out, 2, MPI_INT, in, 2, MPI_INT, peer, 0, 2, MPI_INT, MPI_NO_OP, win);
    MPI_Win_unlock(peer, win);
}

static void lock_all(void) {
    MPI_Request requests[3];
    MPI_Win_lock_all(0, win);
    MPI_Rput(out, 1, MPI_INT, peer, 16, 1, MPI_INT, win, requests);
    MPI_Rget(in, 2, MPI_INT, peer, 20, 2, MPI_INT, win, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Win_flush_all(win);
    MPI_Raccumulate(out, 3, MPI_INT, peer, 24, 3, MPI_INT, MPI_SUM, win, requests);
    MPI_Rget_accumulate(out, 1, MPI_INT, in, 1, MPI_INT, peer, 28, 1, MPI_INT, MPI_SUM, win, requests + 1);
    MPI_Win_flush_local_all(win);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Win_sync(win);
    MPI_Win_unlock_all(win);
}

int main(int argc, char **argv) {
    void *base;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = !rank;
    MPI_Win_allocate(sizeof memory, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    MPI_Win_set_name(win, "halo");
    fence(), groups();
    MPI_Barrier(MPI_COMM_WORLD);
    lock();
    MPI_Barrier(MPI_COMM_WORLD);
    lock_all();
    MPI_Win_free(&win);
    MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_free(&win);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0 && MPI_Win_create(memory, -1, 1, MPI_INFO_NULL, MPI_COMM_SELF, &win) == MPI_SUCCESS) return 1;
    return MPI_Finalize();
}
