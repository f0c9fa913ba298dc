/* Uses every macro once, with and without a semicolon. */
#include <scorep/SCOREP_User.h>
#include <stdio.h>

SCOREP_USER_GLOBAL_REGION_DEFINE(everywhere)
SCOREP_USER_GLOBAL_REGION_EXTERNAL(everywhere)
SCOREP_USER_METRIC_GLOBAL(residual)
SCOREP_USER_METRIC_EXTERNAL(residual)

static void leaf(void) {
    SCOREP_USER_FUNC_DEFINE()
    SCOREP_USER_FUNC_BEGIN()
    SCOREP_USER_FUNC_END()
}

static void regions(void) {
    SCOREP_USER_REGION_DEFINE(loop)
    SCOREP_USER_REGION_DEFINE(step)
    SCOREP_USER_REGION_DEFINE(phase)
    SCOREP_USER_REWIND_DEFINE(point)
    int i;
    SCOREP_USER_REGION_BEGIN(loop, "loop", SCOREP_USER_REGION_TYPE_LOOP);
    for (i = 0; i < 3; i++) {
        SCOREP_USER_REGION_BEGIN(step, "step", SCOREP_USER_REGION_TYPE_DYNAMIC)
        leaf();
        SCOREP_USER_REGION_END(step)
    }
    SCOREP_USER_REGION_END(loop);

    SCOREP_USER_REGION_INIT(everywhere, "global", SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_REGION_ENTER(everywhere)
    SCOREP_USER_REGION_BEGIN(phase, "phase", SCOREP_USER_REGION_TYPE_PHASE)
    leaf();
    SCOREP_USER_REGION_END(phase)
    SCOREP_USER_REGION_END(everywhere)

    SCOREP_USER_REWIND_POINT(point, "point")
    leaf();
    SCOREP_USER_REWIND_CHECK(point, 0)
}

static void parameters(int n) {
    SCOREP_USER_REGION_BY_NAME_BEGIN("solve", SCOREP_USER_REGION_TYPE_COMMON)
    leaf();
    if (n > 0) {
        SCOREP_USER_PARAMETER_INT64("offset", -(n % 2))
        SCOREP_USER_PARAMETER_UINT64("size", 8)
        SCOREP_USER_PARAMETER_STRING("method", "a<b")
        leaf();
    }
    SCOREP_USER_REGION_BY_NAME_END("solve")
}

static void metrics(void) {
    SCOREP_USER_METRIC_LOCAL(balance)
    SCOREP_USER_METRIC_LOCAL(cells)
    SCOREP_USER_METRIC_INIT(balance, "balance", "J", SCOREP_USER_METRIC_TYPE_INT64, SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_METRIC_INIT(cells, "cells", "#", SCOREP_USER_METRIC_TYPE_UINT64, SCOREP_USER_METRIC_CONTEXT_CALLPATH)
    SCOREP_USER_METRIC_INIT(residual, "residual", "m", SCOREP_USER_METRIC_TYPE_DOUBLE, SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_REGION_BY_NAME_BEGIN("count", SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_METRIC_INT64(balance, -7)
    SCOREP_USER_METRIC_INT64(balance, 2)
    SCOREP_USER_METRIC_UINT64(cells, 40)
    SCOREP_USER_METRIC_UINT64(cells, 2)
    SCOREP_USER_METRIC_DOUBLE(residual, 0.5)
    SCOREP_USER_METRIC_DOUBLE(residual, -2.25)
    SCOREP_USER_REGION_BY_NAME_END("count")
}

static void topology(void) {
    SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(grid)
    SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 1, "x")
    SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 3, 0, "y")
    SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
    SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, 1, 2)
}

int main(void) {
    int n, before, during;
    regions();
    for (n = 0; n < 4; n++) parameters(n);
    metrics();
    topology();
    before = SCOREP_RECORDING_IS_ON();
    SCOREP_RECORDING_OFF()
    during = SCOREP_RECORDING_IS_ON();
    leaf();
    SCOREP_RECORDING_ON()
    printf("%d %d\n", before, during);
    return 0;
}
