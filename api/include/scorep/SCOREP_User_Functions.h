/* The functions behind the macros of SCOREP_User.h. They copy their strings, and work without
   SCOREP_USER_ENABLE. last_file_name and last_file may be null. */

#ifndef SCOREP_USER_FUNCTIONS_H
#define SCOREP_USER_FUNCTIONS_H

#include "SCOREP_User_Types.h"
#include "SCOREP_User_Variables.h"

#ifdef __cplusplus
extern "C" {
#else
#include <stdbool.h>
#endif

/* Defines a region, unless the handle has one. */
void SCOREP_User_RegionInit(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                            SCOREP_SourceFileHandle *last_file, const char *name,
                            SCOREP_User_RegionType type, const char *file, uint32_t line);
/* Does the same, and enters it. */
void SCOREP_User_RegionBegin(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                             SCOREP_SourceFileHandle *last_file, const char *name,
                             SCOREP_User_RegionType type, const char *file, uint32_t line);
void SCOREP_User_RegionEnter(SCOREP_User_RegionHandle handle);
void SCOREP_User_RegionEnd(SCOREP_User_RegionHandle handle);
/* The region's paradigm in the profile becomes user:GROUP. */
void SCOREP_User_RegionSetGroup(SCOREP_User_RegionHandle handle, const char *group);

/* The first begin of a name fixes its type, file and line. */
void SCOREP_User_RegionByNameBegin(const char *name, SCOREP_User_RegionType type, const char *file,
                                   uint32_t line);
void SCOREP_User_RegionByNameEnd(const char *name);

/* The phases of Score-P 6 are ordinary regions. */
void SCOREP_User_OaPhaseBegin(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                              SCOREP_SourceFileHandle *last_file, const char *name,
                              SCOREP_User_RegionType type, const char *file, uint32_t line);
void SCOREP_User_OaPhaseEnd(SCOREP_User_RegionHandle handle);

/* If discard is true, a trace drops the thread's events since the begin. */
void SCOREP_User_RewindRegionBegin(SCOREP_User_RegionHandle *handle, const char **last_file_name,
                                   SCOREP_SourceFileHandle *last_file, const char *name,
                                   SCOREP_User_RegionType type, const char *file, uint32_t line);
void SCOREP_User_RewindRegionEnter(SCOREP_User_RegionHandle handle);
void SCOREP_User_RewindRegionEnd(SCOREP_User_RegionHandle handle, bool discard);

/* A parameter belongs to the innermost visit. The first call fixes the handle's name. */
void SCOREP_User_ParameterInt64(SCOREP_User_ParameterHandle *handle, const char *name,
                                int64_t value);
void SCOREP_User_ParameterUint64(SCOREP_User_ParameterHandle *handle, const char *name,
                                 uint64_t value);
void SCOREP_User_ParameterString(SCOREP_User_ParameterHandle *handle, const char *name,
                                 const char *value);

void SCOREP_User_InitMetric(SCOREP_SamplingSetHandle *handle, const char *name, const char *unit,
                            SCOREP_User_MetricType type, int8_t context);
void SCOREP_User_TriggerMetricInt64(SCOREP_SamplingSetHandle handle, int64_t value);
void SCOREP_User_TriggerMetricUint64(SCOREP_SamplingSetHandle handle, uint64_t value);
void SCOREP_User_TriggerMetricDouble(SCOREP_SamplingSetHandle handle, double value);

/* Create a topology, add each dimension, initialise it, and then place the calling thread, with one
   int for each dimension. */
void SCOREP_User_CartTopologyCreate(SCOREP_User_CartesianTopologyHandle *handle, const char *name,
                                    uint32_t dimensions);
void SCOREP_User_CartTopologyAddDim(SCOREP_User_CartesianTopologyHandle handle, uint32_t size,
                                    bool periodic, const char *name);
void SCOREP_User_CartTopologyInit(SCOREP_User_CartesianTopologyHandle handle);
void SCOREP_User_CartTopologySetCoords(SCOREP_User_CartesianTopologyHandle handle,
                                       uint32_t dimensions, ...);

/* These hold for the whole process, and are refused inside a parallel region. */
void SCOREP_User_EnableRecording(void);
void SCOREP_User_DisableRecording(void);
bool SCOREP_User_RecordingEnabled(void);

#ifdef __cplusplus
}

/* A visit that lasts as long as the object. */
class SCOREP_User_RegionClass {
public:
    SCOREP_User_RegionClass(SCOREP_User_RegionHandle *handle, const char *name,
                            SCOREP_User_RegionType type, const char **last_file_name,
                            SCOREP_SourceFileHandle *last_file, const char *file, uint32_t line);
    ~SCOREP_User_RegionClass();

private:
    SCOREP_User_RegionHandle region;
};
#endif

#endif
