// Short, hot functions with a parameter, and with a region that an exception sometimes leaves.
#include <scorep/SCOREP_User.h>

#include "../keep.h"

static volatile long sum;

extern "C" KEEP void risky(int i) {
    if (i % 1000 == 0) throw i;
    sum++;
}

extern "C" KEEP void marked(int i) {
    SCOREP_USER_REGION_DEFINE(region)
    SCOREP_USER_REGION_BEGIN(region, "region", SCOREP_USER_REGION_TYPE_COMMON)
    risky(i);
    SCOREP_USER_REGION_END(region)
}

extern "C" KEEP void with_parameter(int i) {
    SCOREP_USER_PARAMETER_INT64("odd", i % 2)
    sum++;
}

int main() {
    for (int i = 0; i < 1000000; i++) {
        try {
            marked(i);
        } catch (int) {
        }
        with_parameter(i);
    }
}
