/* The kinds of definition, and their handles. */

#ifndef SCOREP_PUBLICHANDLES_H
#define SCOREP_PUBLICHANDLES_H

#include "SCOREP_PublicTypes.h"

/* What new_definition_handle announces. */
typedef enum SCOREP_HandleType {
    SCOREP_HANDLE_TYPE_ANY = 0,
    SCOREP_HANDLE_TYPE_CALLING_CONTEXT = 1,
    SCOREP_HANDLE_TYPE_GROUP = 2,
    SCOREP_HANDLE_TYPE_INTERIM_COMMUNICATOR = 3,
    SCOREP_HANDLE_TYPE_INTERRUPT_GENERATOR = 4,
    SCOREP_HANDLE_TYPE_LOCATION = 5,
    SCOREP_HANDLE_TYPE_LOCATION_GROUP = 6,
    SCOREP_HANDLE_TYPE_LOCATION_PROPERTY = 7,
    SCOREP_HANDLE_TYPE_METRIC = 8,
    SCOREP_HANDLE_TYPE_PARADIGM = 9,
    SCOREP_HANDLE_TYPE_PARAMETER = 10,
    SCOREP_HANDLE_TYPE_REGION = 11,
    SCOREP_HANDLE_TYPE_RMA_WINDOW = 12,
    SCOREP_HANDLE_TYPE_SAMPLING_SET = 13,
    SCOREP_HANDLE_TYPE_SAMPLING_SET_RECORDER = 14,
    SCOREP_HANDLE_TYPE_SOURCE_CODE_LOCATION = 15,
    SCOREP_HANDLE_TYPE_SOURCE_FILE = 16,
    SCOREP_HANDLE_TYPE_STRING = 17,
    SCOREP_HANDLE_TYPE_SYSTEM_TREE_NODE = 18,
    SCOREP_HANDLE_TYPE_SYSTEM_TREE_NODE_PROPERTY = 19,
    SCOREP_HANDLE_TYPE_CARTESIAN_TOPOLOGY = 20,
    SCOREP_HANDLE_TYPE_CARTESIAN_COORDS = 21,
    SCOREP_HANDLE_TYPE_IO_FILE = 22,
    SCOREP_HANDLE_TYPE_IO_FILE_PROPERTY = 23,
    SCOREP_HANDLE_TYPE_IO_HANDLE = 24,
    SCOREP_HANDLE_TYPE_IO_PARADIGM = 25,
    SCOREP_HANDLE_TYPE_NUM_HANDLES = 26
} SCOREP_HandleType;

typedef SCOREP_AnyHandle SCOREP_CallingContextHandle;
typedef SCOREP_AnyHandle SCOREP_CartesianTopologyHandle;
typedef SCOREP_AnyHandle SCOREP_CartesianCoordsHandle;
typedef SCOREP_AnyHandle SCOREP_GroupHandle;
typedef SCOREP_AnyHandle SCOREP_InterimCommunicatorHandle;
typedef SCOREP_AnyHandle SCOREP_InterruptGeneratorHandle;
typedef SCOREP_AnyHandle SCOREP_IoFileHandle;
typedef SCOREP_AnyHandle SCOREP_IoFilePropertyHandle;
typedef SCOREP_AnyHandle SCOREP_IoHandleHandle;
typedef SCOREP_AnyHandle SCOREP_LocationHandle;
typedef SCOREP_AnyHandle SCOREP_LocationGroupHandle;
typedef SCOREP_AnyHandle SCOREP_LocationPropertyHandle;
typedef SCOREP_AnyHandle SCOREP_ParameterHandle;
typedef SCOREP_AnyHandle SCOREP_RmaWindowHandle;
typedef SCOREP_AnyHandle SCOREP_SamplingSetRecorderHandle;
typedef SCOREP_AnyHandle SCOREP_SourceCodeLocationHandle;
typedef SCOREP_AnyHandle SCOREP_StringHandle;
typedef SCOREP_AnyHandle SCOREP_SystemTreeNodeHandle;
typedef SCOREP_AnyHandle SCOREP_SystemTreeNodePropertyHandle;

#endif
