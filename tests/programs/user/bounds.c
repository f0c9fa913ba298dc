/* Annotations that would take more and more call paths. */
#include "marks.h"
#include <stdio.h>
#include <unistd.h>

KEEP void descend(int levels) {
    BEGIN("level")
    SCOREP_USER_PARAMETER_INT64("left", levels)
    if (levels > 1) descend(levels - 1);
    END("level")
}

int main(int argc, char **argv) {
    CASE("values") for (int i = 0; i < 200000; i++) {
        char text[32];
        sprintf(text, "case %d", i);
        BEGIN("solve")
        SCOREP_USER_PARAMETER_STRING("case", text)
        END("solve")
    }
    CASE("instances") for (int i = 0; i < 11; i++) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_DYNAMIC)
        END("step")
    }
    CASE("depth") {
        descend(5);
        work();
    }
    CASE("late") {
        BEGIN("solve")
        usleep(20000);
        SCOREP_USER_PARAMETER_INT64("iterations", 1234567890123)
        END("solve")
    }
    return 0;
}
