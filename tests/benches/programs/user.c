/* Visits of empty user regions, with `scorep --user`: user handle|name|parameter */
#include "timing.h"
#include <scorep/SCOREP_User.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define CALLS 20000

KEEP void by_handle(void)
{
    SCOREP_USER_REGION_DEFINE(timed)
    for (int i = 0; i < CALLS; i++) {
        SCOREP_USER_REGION_BEGIN(timed, "timed", SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_REGION_END(timed)
    }
}

KEEP void by_name(void)
{
    for (int i = 0; i < CALLS; i++) {
        SCOREP_USER_REGION_BY_NAME_BEGIN("timed", SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_REGION_BY_NAME_END("timed")
    }
}

KEEP void with_parameter(void)
{
    SCOREP_USER_REGION_DEFINE(timed)
    for (int i = 0; i < CALLS; i++) {
        SCOREP_USER_REGION_BEGIN(timed, "timed", SCOREP_USER_REGION_TYPE_COMMON)
        SCOREP_USER_PARAMETER_INT64("parity", i % 2)
        SCOREP_USER_REGION_END(timed)
    }
}

int main(int argc, char **argv)
{
    const char *shape = argv[argc - 1];
    if (!strcmp(shape, "name"))
        time_in_turns(by_name, CALLS, 1);
    else
        time_in_turns(strcmp(shape, "parameter") ? by_handle : with_parameter, CALLS, 1);
    return 0;
}
