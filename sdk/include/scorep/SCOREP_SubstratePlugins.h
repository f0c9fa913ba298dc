/* The interface of substrate plugins, binary-compatible with Score-P's.
 *
 * SCOREP_SUBSTRATE_PLUGINS=NAME loads libscorep_substrate_NAME.so. */

#ifndef SCOREP_SUBSTRATE_PLUGINS_H
#define SCOREP_SUBSTRATE_PLUGINS_H

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "SCOREP_PublicHandles.h"
#include "SCOREP_PublicTypes.h"
#include "SCOREP_SubstrateEvents.h"

#define SCOREP_SUBSTRATE_PLUGIN_VERSION 3
#define SCOREP_SUBSTRATE_PLUGIN_UNDEFINED_MANAGEMENT_FUNCTIONS 99

#ifndef EXTERN
#ifdef __cplusplus
#define EXTERN extern "C"
#else
#define EXTERN extern
#endif
#endif

/* The head of the function that a plugin exports. Zero the result, then set its fields by name. */
#define SCOREP_SUBSTRATE_PLUGIN_ENTRY(name) \
    EXTERN SCOREP_SubstratePluginInfo SCOREP_SubstratePlugin_##name##_get_info(void)

typedef enum SCOREP_Substrates_RequirementFlag {
    SCOREP_SUBSTRATES_REQUIREMENT_CREATE_EXPERIMENT_DIRECTORY = 0,
    SCOREP_SUBSTRATES_REQUIREMENT_PREVENT_ASYNC_METRICS = 1,
    SCOREP_SUBSTRATES_REQUIREMENT_PREVENT_PER_HOST_AND_ONCE_METRICS = 2,
    SCOREP_SUBSTRATES_NUM_REQUIREMENTS = 3
} SCOREP_Substrates_RequirementFlag;

/* The host's services. */
typedef struct SCOREP_SubstratePluginCallbacks {
    /* An absolute path that holds until finalize, or NULL if the run has no directory. */
    const char* (*SCOREP_GetExperimentDirName)(void);

    /* Among all processes, from init_mpp to write_data. Transfers return 0 for success. */
    int (*SCOREP_Ipc_GetSize)(void);
    int (*SCOREP_Ipc_GetRank)(void);
    int (*SCOREP_Ipc_Send)(
        const void* input, int count, SCOREP_Ipc_Datatype datatype, int destination);
    int (*SCOREP_Ipc_Recv)(void* output, int count, SCOREP_Ipc_Datatype datatype, int source);
    int (*SCOREP_Ipc_Barrier)(void);
    int (*SCOREP_Ipc_Bcast)(void* output, int count, SCOREP_Ipc_Datatype datatype, int root);
    int (*SCOREP_Ipc_Gather)(
        const void* input, void* output, int count, SCOREP_Ipc_Datatype datatype, int root);
    int (*SCOREP_Ipc_Gatherv)(
        const void* input, int count, void* output, const int* counts, SCOREP_Ipc_Datatype datatype,
        int root);
    int (*SCOREP_Ipc_Allgather)(
        const void* input, void* output, int count, SCOREP_Ipc_Datatype datatype);
    int (*SCOREP_Ipc_Reduce)(
        const void* input, void* output, int count, SCOREP_Ipc_Datatype datatype,
        SCOREP_Ipc_Operation operation, int root);
    int (*SCOREP_Ipc_Allreduce)(
        const void* input, void* output, int count, SCOREP_Ipc_Datatype datatype,
        SCOREP_Ipc_Operation operation);
    int (*SCOREP_Ipc_Scatter)(
        const void* input, void* output, int count, SCOREP_Ipc_Datatype datatype, int root);
    int (*SCOREP_Ipc_Scatterv)(
        const void* input, const int* counts, void* output, int count, SCOREP_Ipc_Datatype datatype,
        int root);

    SCOREP_LocationType (*SCOREP_Location_GetType)(const struct SCOREP_Location* location);
    const char* (*SCOREP_Location_GetName)(const struct SCOREP_Location* location);
    /* 0, 1, ... within the process. */
    uint32_t (*SCOREP_Location_GetId)(const struct SCOREP_Location* location);
    /* id << 32 | rank, from init_mpp on. */
    uint64_t (*SCOREP_Location_GetGlobalId)(const struct SCOREP_Location* location);
    /* One pointer for each location and plugin, NULL at first. pluginId is from assign_id. */
    void (*SCOREP_Location_SetData)(
        const struct SCOREP_Location* location, size_t pluginId, void* data);
    void* (*SCOREP_Location_GetData)(const struct SCOREP_Location* location, size_t pluginId);

    SCOREP_RegionHandle (*SCOREP_CallingContextHandle_GetRegion)(
        SCOREP_CallingContextHandle handle);
    SCOREP_CallingContextHandle (*SCOREP_CallingContextHandle_GetParent)(
        SCOREP_CallingContextHandle handle);

    SCOREP_MetricValueType (*SCOREP_MetricHandle_GetValueType)(SCOREP_MetricHandle handle);
    const char* (*SCOREP_MetricHandle_GetName)(SCOREP_MetricHandle handle);
    SCOREP_MetricProfilingType (*SCOREP_MetricHandle_GetProfilingType)(SCOREP_MetricHandle handle);
    SCOREP_MetricMode (*SCOREP_MetricHandle_GetMode)(SCOREP_MetricHandle handle);
    SCOREP_MetricSourceType (*SCOREP_MetricHandle_GetSourceType)(SCOREP_MetricHandle handle);

    SCOREP_ParadigmClass (*SCOREP_ParadigmHandle_GetClass)(SCOREP_ParadigmHandle handle);
    const char* (*SCOREP_ParadigmHandle_GetName)(SCOREP_ParadigmHandle handle);
    SCOREP_ParadigmType (*SCOREP_ParadigmHandle_GetType)(SCOREP_ParadigmHandle handle);

    const char* (*SCOREP_ParameterHandle_GetName)(SCOREP_ParameterHandle handle);
    SCOREP_ParameterType (*SCOREP_ParameterHandle_GetType)(SCOREP_ParameterHandle handle);

    uint32_t (*SCOREP_RegionHandle_GetId)(SCOREP_RegionHandle handle);
    const char* (*SCOREP_RegionHandle_GetName)(SCOREP_RegionHandle handle);
    const char* (*SCOREP_RegionHandle_GetCanonicalName)(SCOREP_RegionHandle handle);
    const char* (*SCOREP_RegionHandle_GetFileName)(SCOREP_RegionHandle handle);
    SCOREP_LineNo (*SCOREP_RegionHandle_GetBeginLine)(SCOREP_RegionHandle handle);
    SCOREP_LineNo (*SCOREP_RegionHandle_GetEndLine)(SCOREP_RegionHandle handle);
    SCOREP_RegionType (*SCOREP_RegionHandle_GetType)(SCOREP_RegionHandle handle);
    SCOREP_ParadigmType (*SCOREP_RegionHandle_GetParadigmType)(SCOREP_RegionHandle handle);

    uint8_t (*SCOREP_SamplingSetHandle_GetNumberOfMetrics)(SCOREP_SamplingSetHandle handle);
    const SCOREP_MetricHandle* (*SCOREP_SamplingSetHandle_GetMetricHandles)(
        SCOREP_SamplingSetHandle handle);
    SCOREP_MetricOccurrence (*SCOREP_SamplingSetHandle_GetMetricOccurrence)(
        SCOREP_SamplingSetHandle handle);
    bool (*SCOREP_SamplingSetHandle_IsScoped)(SCOREP_SamplingSetHandle handle);
    SCOREP_MetricScope (*SCOREP_SamplingSetHandle_GetScope)(SCOREP_SamplingSetHandle handle);
    SCOREP_SamplingSetClass (*SCOREP_SamplingSetHandle_GetSamplingSetClass)(
        SCOREP_SamplingSetHandle handle);

    const char* (*SCOREP_SourceFileHandle_GetName)(SCOREP_SourceFileHandle handle);
    const char* (*SCOREP_StringHandle_Get)(SCOREP_StringHandle handle);

    /* Inside an event: pass the values that were read for it to the function. */
    void (*SCOREP_Metric_WriteStrictlySynchronousMetrics)(
        struct SCOREP_Location* location, uint64_t timestamp,
        SCOREP_Substrates_WriteMetricsCb write);
    void (*SCOREP_Metric_WriteSynchronousMetrics)(
        struct SCOREP_Location* location, uint64_t timestamp,
        SCOREP_Substrates_WriteMetricsCb write);
    void (*SCOREP_Metric_WriteAsynchronousMetrics)(
        struct SCOREP_Location* location, SCOREP_Substrates_WriteMetricsCb write);

    /* Inside dump_manifest. The description is a format as for printf. */
    void (*SCOREP_ConfigManifestSectionHeader)(FILE* manifest, const char* section);
    void (*SCOREP_ConfigManifestSectionEntry)(
        FILE* manifest, const char* fileName, const char* description, ...);
} SCOREP_SubstratePluginCallbacks;

/* Any function may be NULL. */
typedef struct SCOREP_SubstratePluginInfo {
    /* SCOREP_SUBSTRATE_PLUGIN_VERSION. */
    uint32_t plugin_version;
    /* First, before any service is usable. Returns 0 for success; else the plugin is dropped. */
    int (*init)(void);
    /* The key for SCOREP_Location_SetData. */
    void (*assign_id)(size_t pluginId);
    /* Ranks can communicate from now on: inside MPI_Init, or at the start without MPI. */
    void (*init_mpp)(void);
    /* Last. Handles are no longer valid. */
    void (*finalize)(void);
    /* The main thread's parent is NULL. */
    void (*create_location)(
        const struct SCOREP_Location* location, const struct SCOREP_Location* parent);
    /* A thread starts or stops using a location. */
    void (*activate_cpu_location)(
        const struct SCOREP_Location* location, const struct SCOREP_Location* parent,
        uint32_t forkSequenceCount);
    void (*deactivate_cpu_location)(
        const struct SCOREP_Location* location, const struct SCOREP_Location* parent);
    /* After write_data, for every location, on one thread. */
    void (*delete_location)(const struct SCOREP_Location* location);
    /* On every rank, in this order, when the program has ended. */
    void (*pre_unify)(void);
    void (*write_data)(void);
    /* Each location has an implicit task. */
    void (*core_task_create)(const struct SCOREP_Location* location, SCOREP_TaskHandle task);
    void (*core_task_complete)(const struct SCOREP_Location* location, SCOREP_TaskHandle task);
    /* Once for each definition, which can be queried at once. It starts before assign_id. */
    void (*new_definition_handle)(SCOREP_AnyHandle handle, SCOREP_HandleType type);
    /* Stores a table indexed by SCOREP_Substrates_EventType, with NULL for the events that are not
     * wanted, and returns its length. The host copies the table and does not free it. */
    uint32_t (*get_event_functions)(
        SCOREP_Substrates_Mode mode, SCOREP_Substrates_Callback** functions);
    /* Right after init. The services stay valid for the whole run. */
    void (*set_callbacks)(const SCOREP_SubstratePluginCallbacks* callbacks, size_t size);
    /* A requirement holds if any substrate has it. */
    bool (*get_requirement)(SCOREP_Substrates_RequirementFlag flag);
    /* On rank 0: lists the plugin's files in the experiment directory's manifest. */
    void (*dump_manifest)(FILE* manifest, const char* relativeSourceDir, const char* targetDir);
    void (*undeclared[SCOREP_SUBSTRATE_PLUGIN_UNDEFINED_MANAGEMENT_FUNCTIONS])(void);
} SCOREP_SubstratePluginInfo;

#endif
