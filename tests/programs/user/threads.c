/* Annotations in an OpenMP team, below a parameter and a dynamic region. */
#include "marks.h"
#include <omp.h>

int main(int argc, char **argv) {
    SCOREP_USER_METRIC_LOCAL(cells)
    SCOREP_USER_METRIC_INIT(cells, "cells", "#", SCOREP_USER_METRIC_TYPE_UINT64, 0)
    SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(line, "line", 1)
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(line, 2, 0, "x")
    SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(line)
    for (int i = 0; i < 2; i++) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_DYNAMIC)
        SCOREP_USER_PARAMETER_INT64("n", 7)
#pragma omp parallel num_threads(2)
        {
            SCOREP_USER_REGION_DEFINE(share)
            SCOREP_USER_REGION_BEGIN(share, "share", SCOREP_USER_REGION_TYPE_COMMON)
            SCOREP_USER_METRIC_UINT64(cells, 10 + omp_get_thread_num())
            SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(line, 1, 1 - omp_get_thread_num())
            CASE("switch") SCOREP_RECORDING_OFF()
            SCOREP_USER_REGION_END(share)
        }
        END("step")
    }
    return 0;
}
