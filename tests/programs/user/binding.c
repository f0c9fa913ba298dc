/* What Score-P's Python binding does. */
#include <scorep/SCOREP_User_Functions.h>
#include <stdio.h>

const char *SCOREP_GetExperimentDirName(void);
void SCOREP_RegisterExitHandler(void);
void SCOREP_FinalizeMeasurement(void);

int main(void) {
    SCOREP_User_RegionHandle region = SCOREP_USER_INVALID_REGION;
    SCOREP_User_RegionInit(&region, NULL, NULL, "mod:f", SCOREP_USER_REGION_TYPE_FUNCTION, "./a/../mod.py", 3);
    SCOREP_User_RegionSetGroup(region, "mod");
    SCOREP_RegisterExitHandler();
    puts(SCOREP_GetExperimentDirName());
    for (int i = 0; i < 2; i++) {
        SCOREP_User_RegionEnter(region);
        SCOREP_User_RegionEnd(region);
        SCOREP_FinalizeMeasurement();
    }
    return 0;
}
