/* Six steps, each with its number as a parameter. */
#include "marks.h"

int main(void) {
    BEGIN("all")
    for (int i = 0; i < 6; i++) {
        BEGIN("step")
        SCOREP_USER_PARAMETER_INT64("i", i)
        work();
        END("step")
    }
    END("all")
    return 0;
}
