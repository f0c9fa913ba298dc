/* Annotations for C and C++. They act where SCOREP_USER_ENABLE is defined, as by `scorep --user`,
   and expand to nothing elsewhere. Each statement and declaration brings its own semicolon. */

#ifndef SCOREP_USER_H
#define SCOREP_USER_H

#include "SCOREP_User_Functions.h"

/* The name that SCOREP_USER_FUNC_BEGIN gives its region. */
#ifndef SCOREP_USER_FUNCTION_NAME
#define SCOREP_USER_FUNCTION_NAME __func__
#endif

/* Only Fortran needs these two. */
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(topology)

#ifdef SCOREP_USER_ENABLE

#define SCOREP_USER_CALL_HERE(function, handle, name, type)                                 \
    function(&(handle), &SCOREP_User_LastFileName, &SCOREP_User_LastFileHandle, name, type, \
             __FILE__, __LINE__);
#define SCOREP_USER_CALL_WITH_PARAMETER(function, name, value)           \
    {                                                                    \
        static SCOREP_User_ParameterHandle scorep_user_parameter_handle  \
            = ~(SCOREP_User_ParameterHandle)0;                           \
        function(&scorep_user_parameter_handle, name, value);            \
    }

#define SCOREP_USER_REGION_DEFINE(handle) static SCOREP_User_RegionHandle handle;
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle) \
    SCOREP_User_RegionHandle handle = SCOREP_USER_INVALID_REGION;
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle) extern SCOREP_User_RegionHandle handle;
#define SCOREP_USER_REGION_INIT(handle, name, type) \
    SCOREP_USER_CALL_HERE(SCOREP_User_RegionInit, handle, name, type)
#define SCOREP_USER_REGION_BEGIN(handle, name, type) \
    SCOREP_USER_CALL_HERE(SCOREP_User_RegionBegin, handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle) SCOREP_User_RegionEnter(handle);
#define SCOREP_USER_REGION_END(handle) SCOREP_User_RegionEnd(handle);
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) SCOREP_User_RegionByNameBegin(name, type, "", 0);
#define SCOREP_USER_REGION_BY_NAME_END(name) SCOREP_User_RegionByNameEnd(name);
#define SCOREP_USER_OA_PHASE_BEGIN(handle, name, type) \
    SCOREP_USER_CALL_HERE(SCOREP_User_OaPhaseBegin, handle, name, type)
#define SCOREP_USER_OA_PHASE_END(handle) SCOREP_User_OaPhaseEnd(handle);

#define SCOREP_USER_FUNC_BEGIN()                                                 \
    SCOREP_USER_REGION_DEFINE(scorep_user_func_handle)                           \
    SCOREP_USER_REGION_BEGIN(scorep_user_func_handle, SCOREP_USER_FUNCTION_NAME, \
                             SCOREP_USER_REGION_TYPE_FUNCTION)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_END(scorep_user_func_handle)

#define SCOREP_USER_REWIND_DEFINE(handle) SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name)                         \
    SCOREP_USER_CALL_HERE(SCOREP_User_RewindRegionBegin, handle, name, \
                          SCOREP_USER_REGION_TYPE_COMMON)
#define SCOREP_USER_REWIND_CHECK(handle, discard) SCOREP_User_RewindRegionEnd(handle, discard);

#define SCOREP_USER_PARAMETER_INT64(name, value) \
    SCOREP_USER_CALL_WITH_PARAMETER(SCOREP_User_ParameterInt64, name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value) \
    SCOREP_USER_CALL_WITH_PARAMETER(SCOREP_User_ParameterUint64, name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value) \
    SCOREP_USER_CALL_WITH_PARAMETER(SCOREP_User_ParameterString, name, value)

#define SCOREP_USER_METRIC_LOCAL(metric) static SCOREP_SamplingSetHandle metric;
#define SCOREP_USER_METRIC_GLOBAL(metric) \
    SCOREP_SamplingSetHandle metric = SCOREP_INVALID_SAMPLING_SET;
#define SCOREP_USER_METRIC_EXTERNAL(metric) extern SCOREP_SamplingSetHandle metric;
#define SCOREP_USER_METRIC_INIT(metric, name, unit, type, context) \
    SCOREP_User_InitMetric(&(metric), name, unit, type, context);
#define SCOREP_USER_METRIC_INT64(metric, value) SCOREP_User_TriggerMetricInt64(metric, value);
#define SCOREP_USER_METRIC_UINT64(metric, value) SCOREP_User_TriggerMetricUint64(metric, value);
#define SCOREP_USER_METRIC_DOUBLE(metric, value) SCOREP_User_TriggerMetricDouble(metric, value);

#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(topology, name, dimensions)                  \
    SCOREP_User_CartesianTopologyHandle topology = SCOREP_USER_INVALID_CARTESIAN_TOPOLOGY; \
    SCOREP_User_CartTopologyCreate(&topology, name, dimensions);
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(topology, size, periodic, name) \
    SCOREP_User_CartTopologyAddDim(topology, size, periodic, name);
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(topology) SCOREP_User_CartTopologyInit(topology);
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(topology, dimensions, ...) \
    SCOREP_User_CartTopologySetCoords(topology, dimensions, __VA_ARGS__);

#define SCOREP_RECORDING_ON() SCOREP_User_EnableRecording();
#define SCOREP_RECORDING_OFF() SCOREP_User_DisableRecording();
#define SCOREP_RECORDING_IS_ON() SCOREP_User_RecordingEnabled()

#else

#define SCOREP_USER_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_DEFINE(handle)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(handle)
#define SCOREP_USER_REGION_INIT(handle, name, type)
#define SCOREP_USER_REGION_BEGIN(handle, name, type)
#define SCOREP_USER_REGION_ENTER(handle)
#define SCOREP_USER_REGION_END(handle)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type)
#define SCOREP_USER_REGION_BY_NAME_END(name)
#define SCOREP_USER_OA_PHASE_BEGIN(handle, name, type)
#define SCOREP_USER_OA_PHASE_END(handle)
#define SCOREP_USER_FUNC_BEGIN()
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REWIND_DEFINE(handle)
#define SCOREP_USER_REWIND_POINT(handle, name)
#define SCOREP_USER_REWIND_CHECK(handle, discard)
#define SCOREP_USER_PARAMETER_INT64(name, value)
#define SCOREP_USER_PARAMETER_UINT64(name, value)
#define SCOREP_USER_PARAMETER_STRING(name, value)
#define SCOREP_USER_METRIC_LOCAL(metric)
#define SCOREP_USER_METRIC_GLOBAL(metric)
#define SCOREP_USER_METRIC_EXTERNAL(metric)
#define SCOREP_USER_METRIC_INIT(metric, name, unit, type, context)
#define SCOREP_USER_METRIC_INT64(metric, value)
#define SCOREP_USER_METRIC_UINT64(metric, value)
#define SCOREP_USER_METRIC_DOUBLE(metric, value)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(topology, name, dimensions)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(topology, size, periodic, name)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(topology)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(topology, dimensions, ...)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON() 0

#endif

/* In C++, a visit that lasts to the end of the enclosing scope. */
#if defined(SCOREP_USER_ENABLE) && defined(__cplusplus)
#define SCOREP_USER_REGION(name, type)                                                      \
    SCOREP_USER_REGION_DEFINE(scorep_user_region_handle)                                    \
    SCOREP_User_RegionClass scorep_user_region_inst(&scorep_user_region_handle, name, type, \
                                                    &SCOREP_User_LastFileName,              \
                                                    &SCOREP_User_LastFileHandle, __FILE__, __LINE__);
#else
#define SCOREP_USER_REGION(name, type)
#endif

#endif
