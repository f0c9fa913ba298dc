/* Makes the mistake that its argument names three times, and then goes on properly. */
#include "marks.h"
#include <stdlib.h>

KEEP void leaves_early(int early) {
    BEGIN("a")
    if (early) return;
    END("a")
}

KEEP void function(void) { SCOREP_USER_FUNC_BEGIN() }

int main(int argc, char **argv) {
    for (int i = 0; i < 3; i++) {
        CASE("overlap") { BEGIN("a") BEGIN("b") END("a") END("b") }
        CASE("typo") { BEGIN("a") END("A") }
        CASE("twice") { BEGIN("a") END("a") END("a") }
        CASE("always early") leaves_early(1);
        CASE("once early") leaves_early(i == 1);
        CASE("function") function();
        CASE("never") if (i == 2) leaves_early(1);
        CASE("exit") { leaves_early(1); exit(0); }
        CASE("handle") {
            SCOREP_USER_REGION_DEFINE(empty)
            SCOREP_USER_REGION_ENTER(empty)
            SCOREP_USER_REGION_END(empty)
        }
        CASE("metric") {
            SCOREP_USER_METRIC_LOCAL(empty)
            SCOREP_USER_METRIC_DOUBLE(empty, 1)
        }
        CASE("topology") {
            SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 2)
            SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 0, "x")
            SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
            SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 2, 0, 0)
        }
        CASE("coordinate") {
            SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid, "grid", 1)
            SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid, 2, 0, "x")
            SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
            SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid, 1, 2)
        }
    }
    BEGIN("later")
    work();
    END("later")
    return 0;
}
