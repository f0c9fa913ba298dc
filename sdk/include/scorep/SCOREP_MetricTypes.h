/* What a metric is, and who reads it when. */

#ifndef SCOREP_METRIC_TYPES_H
#define SCOREP_METRIC_TYPES_H

#include <stdint.h>

/* Where a metric comes from. */
typedef enum SCOREP_MetricSourceType {
    SCOREP_METRIC_SOURCE_TYPE_PAPI = 0,
    SCOREP_METRIC_SOURCE_TYPE_RUSAGE = 1,
    SCOREP_METRIC_SOURCE_TYPE_USER = 2,
    SCOREP_METRIC_SOURCE_TYPE_OTHER = 3,
    SCOREP_METRIC_SOURCE_TYPE_TASK = 4,
    SCOREP_METRIC_SOURCE_TYPE_PLUGIN = 5,
    SCOREP_METRIC_SOURCE_TYPE_PERF = 6,
    SCOREP_INVALID_METRIC_SOURCE_TYPE = 7
} SCOREP_MetricSourceType;

/* A value is an amount (ACCUMULATED), a level (ABSOLUTE) or a change (RELATIVE). It covers the
 * whole run so far (START), an instant (POINT), or the span to its neighbour (LAST, NEXT). */
typedef enum SCOREP_MetricMode {
    SCOREP_METRIC_MODE_ACCUMULATED_START = 0,
    SCOREP_METRIC_MODE_ACCUMULATED_POINT = 1,
    SCOREP_METRIC_MODE_ACCUMULATED_LAST = 2,
    SCOREP_METRIC_MODE_ACCUMULATED_NEXT = 3,
    SCOREP_METRIC_MODE_ABSOLUTE_POINT = 4,
    SCOREP_METRIC_MODE_ABSOLUTE_LAST = 5,
    SCOREP_METRIC_MODE_ABSOLUTE_NEXT = 6,
    SCOREP_METRIC_MODE_RELATIVE_POINT = 7,
    SCOREP_METRIC_MODE_RELATIVE_LAST = 8,
    SCOREP_METRIC_MODE_RELATIVE_NEXT = 9,
    SCOREP_INVALID_METRIC_MODE = 10
} SCOREP_MetricMode;

/* How to read a value's 64 bits. Pass a double's bits with memcpy, never with a cast. */
typedef enum SCOREP_MetricValueType {
    SCOREP_METRIC_VALUE_INT64 = 0,
    SCOREP_METRIC_VALUE_UINT64 = 1,
    SCOREP_METRIC_VALUE_DOUBLE = 2,
    SCOREP_INVALID_METRIC_VALUE_TYPE = 3
} SCOREP_MetricValueType;

/* The quantity meant is value * base^exponent. */
typedef enum SCOREP_MetricBase {
    SCOREP_METRIC_BASE_BINARY = 0,
    SCOREP_METRIC_BASE_DECIMAL = 1,
    SCOREP_INVALID_METRIC_BASE = 2
} SCOREP_MetricBase;

/* How a profile combines values. A plugin's metrics are inclusive. */
typedef enum SCOREP_MetricProfilingType {
    SCOREP_METRIC_PROFILING_TYPE_EXCLUSIVE = 0,
    SCOREP_METRIC_PROFILING_TYPE_INCLUSIVE = 1,
    SCOREP_METRIC_PROFILING_TYPE_SIMPLE = 2,
    SCOREP_METRIC_PROFILING_TYPE_MAX = 3,
    SCOREP_METRIC_PROFILING_TYPE_MIN = 4,
    SCOREP_INVALID_METRIC_PROFILING_TYPE = 5
} SCOREP_MetricProfilingType;

/* Who reads a metric: each thread, each process, one process of each host, or rank 0. */
typedef enum SCOREP_MetricPer {
    SCOREP_METRIC_PER_THREAD = 0,
    SCOREP_METRIC_PER_PROCESS = 1,
    SCOREP_METRIC_PER_HOST = 2,
    SCOREP_METRIC_ONCE = 3,
    SCOREP_METRIC_PER_MAX = 4
} SCOREP_MetricPer;

/* When it is read:
 *   STRICTLY_SYNC  get_current_value at each entry and exit; needs SCOREP_METRIC_PER_THREAD
 *   SYNC           get_optional_value at entries and exits
 *   ASYNC_EVENT    get_all_values at entries and exits
 *   ASYNC          get_all_values at the end */
typedef enum SCOREP_MetricSynchronicity {
    SCOREP_METRIC_STRICTLY_SYNC = 0,
    SCOREP_METRIC_SYNC = 1,
    SCOREP_METRIC_ASYNC_EVENT = 2,
    SCOREP_METRIC_ASYNC = 3,
    SCOREP_METRIC_SYNC_TYPE_MAX = 4
} SCOREP_MetricSynchronicity;

/* The start of a program without MPI, the inside of MPI_Init, and the program's end. */
typedef enum SCOREP_MetricSynchronizationMode {
    SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN = 0,
    SCOREP_METRIC_SYNCHRONIZATION_MODE_BEGIN_MPP = 1,
    SCOREP_METRIC_SYNCHRONIZATION_MODE_END = 2,
    SCOREP_METRIC_SYNCHRONIZATION_MODE_MAX = 3
} SCOREP_MetricSynchronizationMode;

/* A sample, stamped by the clock that set_clock_function gave. */
typedef struct SCOREP_MetricTimeValuePair {
    uint64_t timestamp;
    uint64_t value;
} SCOREP_MetricTimeValuePair;

/* No callback uses this. Plugins fill in SCOREP_Metric_Plugin_MetricProperties. */
typedef struct SCOREP_Metric_Properties {
    const char* name;
    const char* description;
    SCOREP_MetricSourceType source_type;
    SCOREP_MetricMode mode;
    SCOREP_MetricValueType value_type;
    SCOREP_MetricBase base;
    int64_t exponent;
    const char* unit;
    SCOREP_MetricProfilingType profiling_type;
} SCOREP_Metric_Properties;

#endif
