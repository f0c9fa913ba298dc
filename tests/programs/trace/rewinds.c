/* Rewinds stretches of all lengths, and keeps one visit of `kept` for each. */
#include "../keep.h"
#include <scorep/SCOREP_User.h>

KEEP void dropped(void) {}

KEEP void kept(void) {}

int main(void)
{
    SCOREP_USER_REGION_DEFINE(stretch)
    for (long visits = 1; visits < 100000; visits *= 3) {
        kept();
        SCOREP_USER_REWIND_POINT(stretch, "stretch")
        for (long visit = 0; visit < visits; visit++)
            dropped();
#pragma omp parallel num_threads(1)
        dropped();
        SCOREP_USER_REWIND_CHECK(stretch, 1)
    }
}
