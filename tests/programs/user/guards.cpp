// Exceptions that pass guards, plain regions and a class of the program's own.
#include "marks.h"

struct Timer {
    KEEP Timer() { BEGIN("timer") }
    KEEP ~Timer() { END("timer") }
};

extern "C" KEEP void descend(int levels) {
    SCOREP_USER_REGION("guard", SCOREP_USER_REGION_TYPE_COMMON)
    if (levels == 1) throw 1;
    descend(levels - 1);
}

extern "C" KEEP void timed() {
    Timer timer;
    descend(2);
}

int main() {
    for (int i = 0; i < 3; i++) {
        try {
            timed();
        } catch (int) {
            SCOREP_USER_REGION("caught", SCOREP_USER_REGION_TYPE_COMMON)
            work();
        }
    }
}
