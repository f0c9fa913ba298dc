/* The interface of metric plugins, binary-compatible with Score-P's.
 *
 * SCOREP_METRIC_PLUGINS=NAME loads libNAME.so, and SCOREP_METRIC_<NAME> lists its metrics. */

#ifndef SCOREP_METRIC_PLUGINS_H
#define SCOREP_METRIC_PLUGINS_H

#include <stdbool.h>

#include "SCOREP_MetricTypes.h"

#define SCOREP_METRIC_PLUGIN_VERSION 1

#ifndef EXTERN
#ifdef __cplusplus
#define EXTERN extern "C"
#else
#define EXTERN extern
#endif
#endif

/* The head of the function that a plugin exports. Zero the result, then set its fields by name. */
#define SCOREP_METRIC_PLUGIN_ENTRY(name) \
    EXTERN SCOREP_Metric_Plugin_Info SCOREP_MetricPlugin_##name##_get_info(void)

typedef struct SCOREP_Metric_Plugin_MetricProperties {
    /* From malloc. The host may free it after finalize. */
    char* name;
    /* May be NULL. The host never frees it. */
    char* description;
    SCOREP_MetricMode mode;
    SCOREP_MetricValueType value_type;
    SCOREP_MetricBase base;
    int64_t exponent;
    /* NULL means "#". The host never frees it. */
    char* unit;
} SCOREP_Metric_Plugin_MetricProperties;

/* The first four functions are required, and so is the one that sync names. */
typedef struct SCOREP_Metric_Plugin_Info {
    /* SCOREP_METRIC_PLUGIN_VERSION. */
    uint32_t plugin_version;
    SCOREP_MetricPer run_per;
    SCOREP_MetricSynchronicity sync;
    /* Events cause a read only after more than this many ticks. STRICTLY_SYNC ignores it. */
    uint64_t delta_t;
    /* Once in every process, before main. Returns 0 for success. */
    int32_t (*initialize)(void);
    /* Last, even if initialize failed. */
    void (*finalize)(void);
    /* The metrics that one word of the user's list stands for: an array from malloc that ends at
     * a NULL name, and belongs to the host. For no metric return just that end, never NULL. */
    SCOREP_Metric_Plugin_MetricProperties* (*get_event_info)(char* token);
    /* Called by each thread that will read, perhaps by several at once. Returns an id of at
     * least 0, or a negative number to leave the metric out there. */
    int32_t (*add_counter)(char* name);
    /* An event reads its counters in the reverse order of their addition. */
    uint64_t (*get_current_value)(int32_t id);
    /* Returns whether it stored a value. */
    bool (*get_optional_value)(int32_t id, uint64_t* value);
    /* Before initialize. The asynchronous kinds require it. Any thread may read the clock. */
    void (*set_clock_function)(uint64_t (*clock)(void));
    /* Stores NULL or a block from malloc, which the host frees, and returns the number of samples
     * in it. At the end, one thread asks for the ids of all. */
    uint64_t (*get_all_values)(int32_t id, SCOREP_MetricTimeValuePair** list);
    /* On one thread of each process. is_responsible: this process reads the plugin's metrics. */
    void (*synchronize)(bool is_responsible, SCOREP_MetricSynchronizationMode mode);
    uint64_t reserved[92];
} SCOREP_Metric_Plugin_Info;

#endif
