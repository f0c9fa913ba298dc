/* Two ranks start a third process, which is not measured, and talk with it and with each other. */
#include <mpi.h>

int main(int argc, char **argv) {
    MPI_Comm parent, inter, all, ours;
    int rank, value = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    int is_child = parent != MPI_COMM_NULL;
    if (is_child)
        inter = parent;
    else
        MPI_Comm_spawn("./child", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(inter, is_child, &all);
    MPI_Comm_rank(all, &rank);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % 3, 0, MPI_ANY_SOURCE, 0, all, MPI_STATUS_IGNORE);
    MPI_Comm_split(all, is_child, 0, &ours);
    MPI_Comm_set_name(ours, "ours");
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, ours);
    MPI_Comm_free(&ours), MPI_Comm_free(&all), MPI_Comm_disconnect(&inter);

    /* The two ranks of the job meet through a port. */
    if (!is_child) {
        char port[MPI_MAX_PORT_NAME];
        if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
        (rank ? MPI_Comm_connect : MPI_Comm_accept)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
        MPI_Comm_set_name(inter, "port");
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, inter, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&inter);
    }
    return MPI_Finalize();
}
