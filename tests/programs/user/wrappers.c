/* Regions that begin and end in other functions than the one that they are meant for. */
#include "marks.h"

KEEP void start(const char *name) { BEGIN(name) }
KEEP void stop(const char *name) { END(name) }
KEEP void start_timer(const char *name) { start(name); __asm__ volatile(""); }

KEEP void recurse(int levels) {
    start("level");
    if (levels > 1) recurse(levels - 1);
    stop("level");
}

KEEP void start_step(void) {
    SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_DYNAMIC)
}

int main(void) {
    start_timer("total");
    for (int i = 0; i < 3; i++) {
        start("loop");
        work();
        stop("loop");
        recurse(2);
        start_step();
        END("step")
    }
    stop("total");
    work();
    return 0;
}
