/* The events that a substrate plugin can ask for, and the types of their functions. */

#ifndef SCOREP_SUBSTRATE_EVENTS_H
#define SCOREP_SUBSTRATE_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "SCOREP_MetricTypes.h"
#include "SCOREP_PublicHandles.h"
#include "SCOREP_PublicTypes.h"

/* A thread of execution. Only the host can look into it. */
struct SCOREP_Location;

/* An entry of the event table: cast a function of the event's own type to this. */
typedef void (*SCOREP_Substrates_Callback)(void);

/* A plugin gives one table for each. */
typedef enum SCOREP_Substrates_Mode {
    SCOREP_SUBSTRATES_RECORDING_ENABLED = 0,
    SCOREP_SUBSTRATES_RECORDING_DISABLED = 1,
    SCOREP_SUBSTRATES_NUM_MODES = 2
} SCOREP_Substrates_Mode;

/* The indices of the table. */
typedef enum SCOREP_Substrates_EventType {
    SCOREP_EVENT_ENABLE_RECORDING = 0,
    SCOREP_EVENT_DISABLE_RECORDING = 1,
    SCOREP_EVENT_ON_TRACING_BUFFER_FLUSH_BEGIN = 2,
    SCOREP_EVENT_ON_TRACING_BUFFER_FLUSH_END = 3,
    SCOREP_EVENT_ENTER_REGION = 4,
    SCOREP_EVENT_EXIT_REGION = 5,
    SCOREP_EVENT_SAMPLE = 6,
    SCOREP_EVENT_CALLING_CONTEXT_ENTER = 7,
    SCOREP_EVENT_CALLING_CONTEXT_EXIT = 8,
    SCOREP_EVENT_ENTER_REWIND_REGION = 9,
    SCOREP_EVENT_EXIT_REWIND_REGION = 10,
    SCOREP_EVENT_MPI_SEND = 11,
    SCOREP_EVENT_MPI_RECV = 12,
    SCOREP_EVENT_MPI_COLLECTIVE_BEGIN = 13,
    SCOREP_EVENT_MPI_COLLECTIVE_END = 14,
    SCOREP_EVENT_MPI_ISEND_COMPLETE = 15,
    SCOREP_EVENT_MPI_IRECV_REQUEST = 16,
    SCOREP_EVENT_MPI_REQUEST_TESTED = 17,
    SCOREP_EVENT_MPI_REQUEST_CANCELLED = 18,
    SCOREP_EVENT_MPI_ISEND = 19,
    SCOREP_EVENT_MPI_IRECV = 20,
    SCOREP_EVENT_RMA_WIN_CREATE = 21,
    SCOREP_EVENT_RMA_WIN_DESTROY = 22,
    SCOREP_EVENT_RMA_COLLECTIVE_BEGIN = 23,
    SCOREP_EVENT_RMA_COLLECTIVE_END = 24,
    SCOREP_EVENT_RMA_TRY_LOCK = 25,
    SCOREP_EVENT_RMA_ACQUIRE_LOCK = 26,
    SCOREP_EVENT_RMA_REQUEST_LOCK = 27,
    SCOREP_EVENT_RMA_RELEASE_LOCK = 28,
    SCOREP_EVENT_RMA_SYNC = 29,
    SCOREP_EVENT_RMA_GROUP_SYNC = 30,
    SCOREP_EVENT_RMA_PUT = 31,
    SCOREP_EVENT_RMA_GET = 32,
    SCOREP_EVENT_RMA_ATOMIC = 33,
    SCOREP_EVENT_RMA_WAIT_CHANGE = 34,
    SCOREP_EVENT_RMA_OP_COMPLETE_BLOCKING = 35,
    SCOREP_EVENT_RMA_OP_COMPLETE_NON_BLOCKING = 36,
    SCOREP_EVENT_RMA_OP_TEST = 37,
    SCOREP_EVENT_RMA_OP_COMPLETE_REMOTE = 38,
    SCOREP_EVENT_THREAD_ACQUIRE_LOCK = 39,
    SCOREP_EVENT_THREAD_RELEASE_LOCK = 40,
    SCOREP_EVENT_TRIGGER_COUNTER_INT64 = 41,
    SCOREP_EVENT_TRIGGER_COUNTER_UINT64 = 42,
    SCOREP_EVENT_TRIGGER_COUNTER_DOUBLE = 43,
    SCOREP_EVENT_TRIGGER_PARAMETER_INT64 = 44,
    SCOREP_EVENT_TRIGGER_PARAMETER_UINT64 = 45,
    SCOREP_EVENT_TRIGGER_PARAMETER_STRING = 46,
    SCOREP_EVENT_THREAD_FORK_JOIN_FORK = 47,
    SCOREP_EVENT_THREAD_FORK_JOIN_JOIN = 48,
    SCOREP_EVENT_THREAD_FORK_JOIN_TEAM_BEGIN = 49,
    SCOREP_EVENT_THREAD_FORK_JOIN_TEAM_END = 50,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_CREATE = 51,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_SWITCH = 52,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_BEGIN = 53,
    SCOREP_EVENT_THREAD_FORK_JOIN_TASK_END = 54,
    SCOREP_EVENT_THREAD_CREATE_WAIT_CREATE = 55,
    SCOREP_EVENT_THREAD_CREATE_WAIT_WAIT = 56,
    SCOREP_EVENT_THREAD_CREATE_WAIT_BEGIN = 57,
    SCOREP_EVENT_THREAD_CREATE_WAIT_END = 58,
    SCOREP_EVENT_TRACK_ALLOC = 59,
    SCOREP_EVENT_TRACK_REALLOC = 60,
    SCOREP_EVENT_TRACK_FREE = 61,
    SCOREP_EVENT_WRITE_POST_MORTEM_METRICS = 62,
    SCOREP_EVENT_PROGRAM_BEGIN = 63,
    SCOREP_EVENT_PROGRAM_END = 64,
    SCOREP_EVENT_IO_CREATE_HANDLE = 65,
    SCOREP_EVENT_IO_DESTROY_HANDLE = 66,
    SCOREP_EVENT_IO_DUPLICATE_HANDLE = 67,
    SCOREP_EVENT_IO_SEEK = 68,
    SCOREP_EVENT_IO_CHANGE_STATUS_FLAGS = 69,
    SCOREP_EVENT_IO_DELETE_FILE = 70,
    SCOREP_EVENT_IO_OPERATION_BEGIN = 71,
    SCOREP_EVENT_IO_OPERATION_ISSUED = 72,
    SCOREP_EVENT_IO_OPERATION_TEST = 73,
    SCOREP_EVENT_IO_OPERATION_COMPLETE = 74,
    SCOREP_EVENT_IO_OPERATION_CANCELLED = 75,
    SCOREP_EVENT_IO_ACQUIRE_LOCK = 76,
    SCOREP_EVENT_IO_TRY_LOCK = 77,
    SCOREP_EVENT_IO_RELEASE_LOCK = 78,
    SCOREP_EVENT_MPI_NON_BLOCKING_COLLECTIVE_REQUEST = 79,
    SCOREP_EVENT_MPI_NON_BLOCKING_COLLECTIVE_COMPLETE = 80,
    SCOREP_EVENT_COMM_CREATE = 81,
    SCOREP_EVENT_COMM_DESTROY = 82,
    SCOREP_SUBSTRATES_NUM_EVENTS = 83
} SCOREP_Substrates_EventType;

/* An event's function runs on the thread that caused it, with no lock held. metricValues has the
 * strictly synchronous metrics in the order of their definition, or is NULL if there are none. */

typedef void (*SCOREP_Substrates_EnableRecordingCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues);
typedef void (*SCOREP_Substrates_DisableRecordingCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues);
typedef void (*SCOREP_Substrates_OnTracingBufferFlushBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues);
typedef void (*SCOREP_Substrates_OnTracingBufferFlushEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues);
typedef void (*SCOREP_Substrates_EnterRegionCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues);
typedef void (*SCOREP_Substrates_ExitRegionCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues);
typedef void (*SCOREP_Substrates_SampleCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_CallingContextHandle context,
    SCOREP_CallingContextHandle previous, uint32_t unwindDistance,
    SCOREP_InterruptGeneratorHandle generator, uint64_t* metricValues);
typedef void (*SCOREP_Substrates_CallingContextEnterCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_CallingContextHandle context,
    SCOREP_CallingContextHandle previous, uint32_t unwindDistance, uint64_t* metricValues);
typedef void (*SCOREP_Substrates_CallingContextExitCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_CallingContextHandle context,
    SCOREP_CallingContextHandle previous, uint32_t unwindDistance, uint64_t* metricValues);
typedef void (*SCOREP_Substrates_EnterRewindRegionCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region);
typedef void (*SCOREP_Substrates_ExitRewindRegionCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    bool doRewind);
typedef void (*SCOREP_Substrates_MpiSendCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRank peer,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t tag, uint64_t bytes);
typedef void (*SCOREP_Substrates_MpiRecvCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRank peer,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t tag, uint64_t bytes);
typedef void (*SCOREP_Substrates_MpiCollectiveBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp);
typedef void (*SCOREP_Substrates_MpiCollectiveEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp,
    SCOREP_InterimCommunicatorHandle communicator, SCOREP_MpiRank root, SCOREP_CollectiveType type,
    uint64_t sent, uint64_t received);
typedef void (*SCOREP_Substrates_MpiIsendCompleteCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_MpiIrecvRequestCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_MpiRequestTestedCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_MpiRequestCancelledCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_MpiIsendCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRank peer,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t tag, uint64_t bytes,
    SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_MpiIrecvCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRank peer,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t tag, uint64_t bytes,
    SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_RmaWinCreateCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window);
typedef void (*SCOREP_Substrates_RmaWinDestroyCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window);
typedef void (*SCOREP_Substrates_RmaCollectiveBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaSyncLevel level);
typedef void (*SCOREP_Substrates_RmaCollectiveEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_CollectiveType type,
    SCOREP_RmaSyncLevel level, SCOREP_RmaWindowHandle window, uint32_t root, uint64_t sent,
    uint64_t received);
typedef void (*SCOREP_Substrates_RmaTryLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, uint64_t lockId, SCOREP_LockType type);
typedef void (*SCOREP_Substrates_RmaAcquireLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, uint64_t lockId, SCOREP_LockType type);
typedef void (*SCOREP_Substrates_RmaRequestLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, uint64_t lockId, SCOREP_LockType type);
typedef void (*SCOREP_Substrates_RmaReleaseLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, uint64_t lockId);
typedef void (*SCOREP_Substrates_RmaSyncCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, SCOREP_RmaSyncType type);
typedef void (*SCOREP_Substrates_RmaGroupSyncCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaSyncLevel level,
    SCOREP_RmaWindowHandle window, SCOREP_GroupHandle group);
typedef void (*SCOREP_Substrates_RmaPutCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, uint64_t bytes, uint64_t matchingId);
typedef void (*SCOREP_Substrates_RmaGetCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, uint64_t bytes, uint64_t matchingId);
typedef void (*SCOREP_Substrates_RmaAtomicCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint32_t remote, SCOREP_RmaAtomicType type, uint64_t sent, uint64_t received,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_RmaWaitChangeCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window);
typedef void (*SCOREP_Substrates_RmaOpCompleteBlockingCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_RmaOpCompleteNonBlockingCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_RmaOpTestCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_RmaOpCompleteRemoteCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RmaWindowHandle window,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_ThreadAcquireLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    uint32_t lockId, uint32_t acquisitionOrder);
typedef void (*SCOREP_Substrates_ThreadReleaseLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    uint32_t lockId, uint32_t acquisitionOrder);
typedef void (*SCOREP_Substrates_TriggerCounterInt64Cb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_SamplingSetHandle counter,
    int64_t value);
typedef void (*SCOREP_Substrates_TriggerCounterUint64Cb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_SamplingSetHandle counter,
    uint64_t value);
typedef void (*SCOREP_Substrates_TriggerCounterDoubleCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_SamplingSetHandle counter,
    double value);
typedef void (*SCOREP_Substrates_TriggerParameterInt64Cb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParameterHandle parameter,
    int64_t value);
typedef void (*SCOREP_Substrates_TriggerParameterUint64Cb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParameterHandle parameter,
    uint64_t value);
typedef void (*SCOREP_Substrates_TriggerParameterStringCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParameterHandle parameter,
    SCOREP_StringHandle value);
typedef void (*SCOREP_Substrates_ThreadForkJoinForkCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    uint32_t requestedThreads, uint32_t forkSequenceCount);
typedef void (*SCOREP_Substrates_ThreadForkJoinJoinCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm);
typedef void (*SCOREP_Substrates_ThreadForkJoinTeamBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint64_t osThreadId);
typedef void (*SCOREP_Substrates_ThreadForkJoinTeamEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskCreateCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t threadId, uint32_t generation);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskSwitchCb)(
    struct SCOREP_Location* location, uint64_t timestamp, uint64_t* metricValues,
    SCOREP_ParadigmType paradigm, SCOREP_InterimCommunicatorHandle communicator, uint32_t threadId,
    uint32_t generation, SCOREP_TaskHandle task);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t threadId, uint32_t generation,
    SCOREP_TaskHandle task);
typedef void (*SCOREP_Substrates_ThreadForkJoinTaskEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_RegionHandle region,
    uint64_t* metricValues, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t threadId, uint32_t generation,
    SCOREP_TaskHandle task);
typedef void (*SCOREP_Substrates_ThreadCreateWaitCreateCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t sequenceCount);
typedef void (*SCOREP_Substrates_ThreadCreateWaitWaitCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t sequenceCount);
typedef void (*SCOREP_Substrates_ThreadCreateWaitBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t sequenceCount, uint64_t osThreadId);
typedef void (*SCOREP_Substrates_ThreadCreateWaitEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ParadigmType paradigm,
    SCOREP_InterimCommunicatorHandle communicator, uint32_t sequenceCount);
typedef void (*SCOREP_Substrates_TrackAllocCb)(
    struct SCOREP_Location* location, uint64_t timestamp, uint64_t address, size_t bytes,
    void* substrateData[], size_t metricTotal, size_t processTotal);
typedef void (*SCOREP_Substrates_TrackReallocCb)(
    struct SCOREP_Location* location, uint64_t timestamp, uint64_t oldAddress, size_t oldBytes,
    void* oldData[], uint64_t newAddress, size_t newBytes, void* newData[], size_t metricTotal,
    size_t processTotal);
typedef void (*SCOREP_Substrates_TrackFreeCb)(
    struct SCOREP_Location* location, uint64_t timestamp, uint64_t address, size_t bytes,
    void* substrateData[], size_t metricTotal, size_t processTotal);
typedef void (*SCOREP_Substrates_WriteMetricsCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_SamplingSetHandle samplingSet,
    const uint64_t* values);
typedef void (*SCOREP_Substrates_ProgramBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_StringHandle name,
    uint32_t argumentCount, SCOREP_StringHandle* arguments, SCOREP_RegionHandle region,
    uint64_t pid, uint64_t osThreadId);
typedef void (*SCOREP_Substrates_ProgramEndCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_ExitStatus status,
    SCOREP_RegionHandle region);
typedef void (*SCOREP_Substrates_IoCreateHandleCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_IoAccessMode mode, SCOREP_IoCreationFlag creation, SCOREP_IoStatusFlag status);
typedef void (*SCOREP_Substrates_IoDestroyHandleCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle);
typedef void (*SCOREP_Substrates_IoDuplicateHandleCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle oldHandle,
    SCOREP_IoHandleHandle newHandle, SCOREP_IoStatusFlag status);
typedef void (*SCOREP_Substrates_IoSeekCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    int64_t request, SCOREP_IoSeekOption whence, uint64_t result);
typedef void (*SCOREP_Substrates_IoChangeStatusFlagsCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_IoStatusFlag status);
typedef void (*SCOREP_Substrates_IoDeleteFileCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoParadigmType paradigm,
    SCOREP_IoFileHandle file);
typedef void (*SCOREP_Substrates_IoOperationBeginCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_IoOperationMode mode, SCOREP_IoOperationFlag flags, uint64_t bytes, uint64_t matchingId,
    uint64_t offset);
typedef void (*SCOREP_Substrates_IoOperationIssuedCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_IoOperationTestCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_IoOperationCompleteCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_IoOperationMode mode, uint64_t bytes, uint64_t matchingId);
typedef void (*SCOREP_Substrates_IoOperationCancelledCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    uint64_t matchingId);
typedef void (*SCOREP_Substrates_IoAcquireLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_LockType type);
typedef void (*SCOREP_Substrates_IoTryLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_LockType type);
typedef void (*SCOREP_Substrates_IoReleaseLockCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_IoHandleHandle handle,
    SCOREP_LockType type);
typedef void (*SCOREP_Substrates_MpiNonBlockingCollectiveRequestCb)(
    struct SCOREP_Location* location, uint64_t timestamp, SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_MpiNonBlockingCollectiveCompleteCb)(
    struct SCOREP_Location* location, uint64_t timestamp,
    SCOREP_InterimCommunicatorHandle communicator, SCOREP_MpiRank root, SCOREP_CollectiveType type,
    uint64_t sent, uint64_t received, SCOREP_MpiRequestId request);
typedef void (*SCOREP_Substrates_CommCreateCb)(
    struct SCOREP_Location* location, uint64_t timestamp,
    SCOREP_InterimCommunicatorHandle communicator);
typedef void (*SCOREP_Substrates_CommDestroyCb)(
    struct SCOREP_Location* location, uint64_t timestamp,
    SCOREP_InterimCommunicatorHandle communicator);

#endif
