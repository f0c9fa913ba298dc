//! The headers against the figures of Score-P 8.4. `SCOREP_` is left off every name.

use crate::Claims;

/// Each struct with its size, and its fields with their offsets.
const STRUCTS: &str = "
    Metric_Plugin_Info=832 plugin_version=0 run_per=4 sync=8 delta_t=16 initialize=24 finalize=32
        get_event_info=40 add_counter=48 get_current_value=56 get_optional_value=64
        set_clock_function=72 get_all_values=80 synchronize=88 reserved=96;
    Metric_Plugin_MetricProperties=48 name=0 description=8 mode=16 value_type=20 base=24
        exponent=32 unit=40;
    MetricTimeValuePair=16 timestamp=0 value=8;
    Metric_Properties=56 name=0 description=8 source_type=16 mode=20 value_type=24 base=28
        exponent=32 unit=40 profiling_type=48;
    SubstratePluginInfo=936 plugin_version=0 init=8 assign_id=16 init_mpp=24 finalize=32
        create_location=40 activate_cpu_location=48 deactivate_cpu_location=56 delete_location=64
        pre_unify=72 write_data=80 core_task_create=88 core_task_complete=96
        new_definition_handle=104 get_event_functions=112 set_callbacks=120 get_requirement=128
        dump_manifest=136 undeclared=144;
    SubstratePluginCallbacks=424";

/// In order.
pub const CALLBACKS: &str = "
    GetExperimentDirName Ipc_GetSize Ipc_GetRank Ipc_Send Ipc_Recv Ipc_Barrier Ipc_Bcast
    Ipc_Gather Ipc_Gatherv Ipc_Allgather Ipc_Reduce Ipc_Allreduce Ipc_Scatter Ipc_Scatterv
    Location_GetType Location_GetName Location_GetId Location_GetGlobalId Location_SetData
    Location_GetData CallingContextHandle_GetRegion CallingContextHandle_GetParent
    MetricHandle_GetValueType MetricHandle_GetName MetricHandle_GetProfilingType
    MetricHandle_GetMode MetricHandle_GetSourceType ParadigmHandle_GetClass ParadigmHandle_GetName
    ParadigmHandle_GetType ParameterHandle_GetName ParameterHandle_GetType RegionHandle_GetId
    RegionHandle_GetName RegionHandle_GetCanonicalName RegionHandle_GetFileName
    RegionHandle_GetBeginLine RegionHandle_GetEndLine RegionHandle_GetType
    RegionHandle_GetParadigmType SamplingSetHandle_GetNumberOfMetrics
    SamplingSetHandle_GetMetricHandles SamplingSetHandle_GetMetricOccurrence
    SamplingSetHandle_IsScoped SamplingSetHandle_GetScope SamplingSetHandle_GetSamplingSetClass
    SourceFileHandle_GetName StringHandle_Get Metric_WriteStrictlySynchronousMetrics
    Metric_WriteSynchronousMetrics Metric_WriteAsynchronousMetrics ConfigManifestSectionHeader
    ConfigManifestSectionEntry";

/// Each enum with its prefix and its members, which count up. One after `/` has no prefix.
const ENUMS: &str = "
    MetricPer METRIC_ PER_THREAD PER_PROCESS PER_HOST ONCE /METRIC_PER_MAX;
    MetricSynchronicity METRIC_ STRICTLY_SYNC SYNC ASYNC_EVENT ASYNC /METRIC_SYNC_TYPE_MAX;
    MetricSynchronizationMode METRIC_SYNCHRONIZATION_MODE_ BEGIN BEGIN_MPP END MAX;
    MetricValueType METRIC_VALUE_ INT64 UINT64 DOUBLE /INVALID_METRIC_VALUE_TYPE;
    MetricBase METRIC_BASE_ BINARY DECIMAL /INVALID_METRIC_BASE;
    MetricMode METRIC_MODE_ ACCUMULATED_START ACCUMULATED_POINT ACCUMULATED_LAST ACCUMULATED_NEXT
        ABSOLUTE_POINT ABSOLUTE_LAST ABSOLUTE_NEXT RELATIVE_POINT RELATIVE_LAST RELATIVE_NEXT
        /INVALID_METRIC_MODE;
    MetricSourceType METRIC_SOURCE_TYPE_ PAPI RUSAGE USER OTHER TASK PLUGIN PERF
        /INVALID_METRIC_SOURCE_TYPE;
    MetricProfilingType METRIC_PROFILING_TYPE_ EXCLUSIVE INCLUSIVE SIMPLE MAX MIN
        /INVALID_METRIC_PROFILING_TYPE;
    HandleType HANDLE_TYPE_ ANY CALLING_CONTEXT GROUP INTERIM_COMMUNICATOR INTERRUPT_GENERATOR
        LOCATION LOCATION_GROUP LOCATION_PROPERTY METRIC PARADIGM PARAMETER REGION RMA_WINDOW
        SAMPLING_SET SAMPLING_SET_RECORDER SOURCE_CODE_LOCATION SOURCE_FILE STRING
        SYSTEM_TREE_NODE SYSTEM_TREE_NODE_PROPERTY CARTESIAN_TOPOLOGY CARTESIAN_COORDS IO_FILE
        IO_FILE_PROPERTY IO_HANDLE IO_PARADIGM NUM_HANDLES;
    RegionType REGION_ UNKNOWN FUNCTION LOOP USER CODE PHASE DYNAMIC DYNAMIC_PHASE DYNAMIC_LOOP
        DYNAMIC_FUNCTION DYNAMIC_LOOP_PHASE COLL_ONE2ALL COLL_ALL2ONE COLL_ALL2ALL COLL_OTHER
        POINT2POINT PARALLEL SECTIONS SECTION WORKSHARE SINGLE MASTER CRITICAL ATOMIC BARRIER
        IMPLICIT_BARRIER FLUSH CRITICAL_SBLOCK SINGLE_SBLOCK WRAPPER TASK TASK_UNTIED TASK_WAIT
        TASK_CREATE ORDERED ORDERED_SBLOCK ARTIFICIAL RMA THREAD_CREATE THREAD_WAIT ALLOCATE
        DEALLOCATE REALLOCATE FILE_IO FILE_IO_METADATA KERNEL_LAUNCH KERNEL /INVALID_REGION_TYPE;
    ParadigmType PARADIGM_ MEASUREMENT USER COMPILER SAMPLING MEMORY LIBWRAP MPI SHMEM OPENMP
        PTHREAD ORPHAN_THREAD CUDA OPENCL OPENACC IO KOKKOS HIP /INVALID_PARADIGM_TYPE;
    ParadigmClass PARADIGM_CLASS_ MPP THREAD_FORK_JOIN THREAD_CREATE_WAIT ACCELERATOR
        /INVALID_PARADIGM_CLASS;
    LocationType LOCATION_TYPE_ CPU_THREAD GPU METRIC /NUMBER_OF_LOCATION_TYPES
        /INVALID_LOCATION_TYPE;
    CollectiveType COLLECTIVE_ BARRIER BROADCAST GATHER GATHERV SCATTER SCATTERV ALLGATHER
        ALLGATHERV ALLTOALL ALLTOALLV ALLTOALLW ALLREDUCE REDUCE REDUCE_SCATTER
        REDUCE_SCATTER_BLOCK SCAN EXSCAN CREATE_HANDLE DESTROY_HANDLE ALLOCATE DEALLOCATE
        CREATE_HANDLE_AND_ALLOCATE DESTROY_HANDLE_AND_DEALLOCATE;
    ParameterType PARAMETER_ INT64 UINT64 STRING /INVALID_PARAMETER_TYPE;
    LockType LOCK_ EXCLUSIVE SHARED /INVALID_LOCK_TYPE;
    SamplingSetClass SAMPLING_SET_ ABSTRACT CPU GPU;
    MetricScope METRIC_SCOPE_ LOCATION LOCATION_GROUP SYSTEM_TREE_NODE GROUP /INVALID_METRIC_SCOPE;
    MetricOccurrence METRIC_OCCURRENCE_ SYNCHRONOUS_STRICT SYNCHRONOUS ASYNCHRONOUS
        /INVALID_METRIC_OCCURRENCE;
    Ipc_Datatype IPC_ BYTE CHAR UNSIGNED_CHAR INT UNSIGNED INT32_T UINT32_T INT64_T UINT64_T
        DOUBLE NUMBER_OF_DATATYPES;
    Ipc_Operation IPC_ BAND BOR MIN MAX SUM NUMBER_OF_OPERATIONS;
    RmaSyncType RMA_SYNC_TYPE_ MEMORY NOTIFY_IN NOTIFY_OUT /INVALID_RMA_SYNC_TYPE;
    RmaSyncLevel RMA_SYNC_LEVEL_ NONE PROCESS MEMORY;
    RmaAtomicType RMA_ATOMIC_TYPE_ ACCUMULATE INCREMENT TEST_AND_SET COMPARE_AND_SWAP SWAP
        FETCH_AND_ADD FETCH_AND_INCREMENT ADD FETCH_AND_ACCUMULATE /INVALID_RMA_ATOMIC_TYPE;
    IoParadigmType IO_PARADIGM_ POSIX ISOC MPI /INVALID_IO_PARADIGM_TYPE;
    IoAccessMode IO_ACCESS_MODE_ NONE READ_ONLY WRITE_ONLY READ_WRITE EXECUTE_ONLY SEARCH_ONLY;
    IoCreationFlag IO_CREATION_FLAG_ NONE CREATE=1 TRUNCATE=2 DIRECTORY=4 EXCLUSIVE=8
        NO_CONTROLLING_TERMINAL=16 NO_FOLLOW=32 PATH=64 TEMPORARY_FILE=128 LARGEFILE=256
        NO_SEEK=512 UNIQUE=1024;
    IoStatusFlag IO_STATUS_FLAG_ NONE CLOSE_ON_EXEC=1 APPEND=2 NON_BLOCKING=4 ASYNC=8 SYNC=16
        DATA_SYNC=32 AVOID_CACHING=64 NO_ACCESS_TIME=128 DELETE_ON_CLOSE=256;
    IoSeekOption IO_SEEK_ FROM_START FROM_CURRENT FROM_END DATA HOLE INVALID;
    IoOperationMode IO_OPERATION_MODE_ READ WRITE FLUSH;
    IoOperationFlag IO_OPERATION_FLAG_ NONE=0 BLOCKING=0 NON_COLLECTIVE=0 NON_BLOCKING=1
        COLLECTIVE=2;
    CommunicatorFlag COMMUNICATOR_FLAG_ NONE CREATE_DESTROY_EVENTS;
    RmaWindowFlag RMA_WINDOW_FLAG_ NONE CREATE_DESTROY_EVENTS;
    Substrates_Mode SUBSTRATES_ RECORDING_ENABLED RECORDING_DISABLED NUM_MODES;
    Substrates_RequirementFlag SUBSTRATES_REQUIREMENT_ CREATE_EXPERIMENT_DIRECTORY
        PREVENT_ASYNC_METRICS PREVENT_PER_HOST_AND_ONCE_METRICS /SUBSTRATES_NUM_REQUIREMENTS;
    Substrates_EventType EVENT_ ENABLE_RECORDING DISABLE_RECORDING ON_TRACING_BUFFER_FLUSH_BEGIN
        ON_TRACING_BUFFER_FLUSH_END ENTER_REGION EXIT_REGION SAMPLE CALLING_CONTEXT_ENTER
        CALLING_CONTEXT_EXIT ENTER_REWIND_REGION EXIT_REWIND_REGION MPI_SEND MPI_RECV
        MPI_COLLECTIVE_BEGIN MPI_COLLECTIVE_END MPI_ISEND_COMPLETE MPI_IRECV_REQUEST
        MPI_REQUEST_TESTED MPI_REQUEST_CANCELLED MPI_ISEND MPI_IRECV RMA_WIN_CREATE
        RMA_WIN_DESTROY RMA_COLLECTIVE_BEGIN RMA_COLLECTIVE_END RMA_TRY_LOCK RMA_ACQUIRE_LOCK
        RMA_REQUEST_LOCK RMA_RELEASE_LOCK RMA_SYNC RMA_GROUP_SYNC RMA_PUT RMA_GET RMA_ATOMIC
        RMA_WAIT_CHANGE RMA_OP_COMPLETE_BLOCKING RMA_OP_COMPLETE_NON_BLOCKING RMA_OP_TEST
        RMA_OP_COMPLETE_REMOTE THREAD_ACQUIRE_LOCK THREAD_RELEASE_LOCK TRIGGER_COUNTER_INT64
        TRIGGER_COUNTER_UINT64 TRIGGER_COUNTER_DOUBLE TRIGGER_PARAMETER_INT64
        TRIGGER_PARAMETER_UINT64 TRIGGER_PARAMETER_STRING THREAD_FORK_JOIN_FORK
        THREAD_FORK_JOIN_JOIN THREAD_FORK_JOIN_TEAM_BEGIN THREAD_FORK_JOIN_TEAM_END
        THREAD_FORK_JOIN_TASK_CREATE THREAD_FORK_JOIN_TASK_SWITCH THREAD_FORK_JOIN_TASK_BEGIN
        THREAD_FORK_JOIN_TASK_END THREAD_CREATE_WAIT_CREATE THREAD_CREATE_WAIT_WAIT
        THREAD_CREATE_WAIT_BEGIN THREAD_CREATE_WAIT_END TRACK_ALLOC TRACK_REALLOC TRACK_FREE
        WRITE_POST_MORTEM_METRICS PROGRAM_BEGIN PROGRAM_END IO_CREATE_HANDLE IO_DESTROY_HANDLE
        IO_DUPLICATE_HANDLE IO_SEEK IO_CHANGE_STATUS_FLAGS IO_DELETE_FILE IO_OPERATION_BEGIN
        IO_OPERATION_ISSUED IO_OPERATION_TEST IO_OPERATION_COMPLETE IO_OPERATION_CANCELLED
        IO_ACQUIRE_LOCK IO_TRY_LOCK IO_RELEASE_LOCK MPI_NON_BLOCKING_COLLECTIVE_REQUEST
        MPI_NON_BLOCKING_COLLECTIVE_COMPLETE COMM_CREATE COMM_DESTROY /SUBSTRATES_NUM_EVENTS";

const MACROS: &str = "
    METRIC_PLUGIN_VERSION=1 SUBSTRATE_PLUGIN_VERSION=3 NUM_IO_PARADIGMS=3 MOVABLE_NULL=0
    SUBSTRATE_PLUGIN_UNDEFINED_MANAGEMENT_FUNCTIONS=99 INVALID_SOURCE_FILE=0 INVALID_METRIC=0
    INVALID_SAMPLING_SET=0 INVALID_REGION=0 INVALID_PARADIGM=0 INVALID_LINE_NO=0 INVALID_PID=0
    INVALID_TID=0 INVALID_EXIT_STATUS=INT64_MIN IO_UNKNOWN_OFFSET=UINT64_MAX ALL_TARGET_RANKS=-1
    INVALID_ROOT_RANK=-1 MPI_ROOT=-2 MPI_PROC_NULL=-3";

/// Those of four bytes, without `Handle`.
const HANDLES: &str = "
    Any SourceFile Metric SamplingSet Region Paradigm CallingContext CartesianTopology
    CartesianCoords Group InterimCommunicator InterruptGenerator IoFile IoFileProperty IoHandle
    Location LocationGroup LocationProperty Parameter RmaWindow SamplingSetRecorder
    SourceCodeLocation String SystemTreeNode SystemTreeNodeProperty";

const OTHER_SIZES: &str = "
    Allocator_MovableMemory=4 TaskHandle=8 LineNo=4 MpiRank=4 MpiRequestId=8 ExitStatus=8
    Substrates_Callback=8";

fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split_whitespace().map(|pair| pair.split_once('=').unwrap())
}

#[test]
fn sizes_and_offsets() {
    let mut claims = Claims::default();
    for mut fields in STRUCTS.split(';').map(pairs) {
        let (name, size) = fields.next().unwrap();
        claims.size(&format!("struct SCOREP_{name}"), size);
        fields.for_each(|(field, offset)| claims.offset(&format!("SCOREP_{name}"), field, offset));
    }
    for (index, name) in CALLBACKS.split_whitespace().enumerate() {
        claims.offset("SCOREP_SubstratePluginCallbacks", &format!("SCOREP_{name}"), 8 * index);
    }
    HANDLES.split_whitespace().for_each(|name| claims.size(&format!("SCOREP_{name}Handle"), 4));
    pairs(OTHER_SIZES).for_each(|(name, size)| claims.size(&format!("SCOREP_{name}"), size));
    claims.assert();
}

#[test]
fn enums_and_macros() {
    let mut claims = Claims::default();
    for mut words in ENUMS.split(';').map(str::split_whitespace) {
        let (name, prefix) = (words.next().unwrap(), words.next().unwrap());
        claims.size(&format!("SCOREP_{name}"), 4);
        claims.size(&format!("enum SCOREP_{name}"), 4);
        for (position, word) in words.enumerate() {
            let position = position.to_string();
            let (member, number) = word.split_once('=').unwrap_or((word, &position));
            let member = member.strip_prefix('/').map_or(format!("{prefix}{member}"), String::from);
            claims.equal(format!("SCOREP_{member}"), number);
        }
    }
    pairs(MACROS).for_each(|(name, value)| claims.equal(format!("SCOREP_{name}"), value));
    claims.assert();
}
