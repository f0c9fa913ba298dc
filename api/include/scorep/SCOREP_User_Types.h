/* The types and constants of the user API. */

#ifndef SCOREP_USER_TYPES_H
#define SCOREP_USER_TYPES_H

#include <stddef.h>

#include <scorep/SCOREP_PublicTypes.h>

/* A handle starts out as its INVALID value, and is filled at its first use. */
typedef struct SCOREP_User_Region *SCOREP_User_RegionHandle;
typedef struct SCOREP_User_Topology *SCOREP_User_CartesianTopologyHandle;
typedef uint64_t SCOREP_User_ParameterHandle;

#define SCOREP_USER_INVALID_REGION NULL
#define SCOREP_USER_INVALID_CARTESIAN_TOPOLOGY NULL
#define SCOREP_USER_INVALID_PARAMETER -1
#define SCOREP_USER_INVALID_TOPOLOGY -1

/* These combine with |. Each visit of a DYNAMIC region gets a call path of its own. */
typedef uint32_t SCOREP_User_RegionType;

#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8

typedef uint32_t SCOREP_User_MetricType;

#define SCOREP_USER_METRIC_TYPE_INT64 0
#define SCOREP_USER_METRIC_TYPE_UINT64 1
#define SCOREP_USER_METRIC_TYPE_DOUBLE 2

/* Both mean the same: values are added up for each call path. */
#define SCOREP_USER_METRIC_CONTEXT_GLOBAL 0
#define SCOREP_USER_METRIC_CONTEXT_CALLPATH 1

#endif
