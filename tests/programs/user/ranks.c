/* Ranks that define different metrics and parameters, on a grid of MPI's and one of their own. */
#include "marks.h"
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, size = 2, periodic = 1;
    MPI_Comm ring;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring);
    SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(line, "line", 1)
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(line, 2, 0, "x")
    SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(line)
    SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(line, 1, 1 - rank)
    BEGIN("solve")
    SCOREP_USER_PARAMETER_STRING("side", rank ? "right" : "left")
    if (rank) {
        SCOREP_USER_METRIC_LOCAL(flux)
        SCOREP_USER_METRIC_INIT(flux, "time", "W", SCOREP_USER_METRIC_TYPE_DOUBLE, 0)
        SCOREP_USER_METRIC_DOUBLE(flux, 1.5)
    }
    END("solve")
    return MPI_Finalize();
}
