! Annotations for Fortran, in fixed or free form, for the C
! preprocessor. They act under scorep --user, and vanish elsewhere.
! The expansions have no blanks, because lines must stay short.

#define SCOREP_USER_REGION_HANDLE integer(8)
#define SCOREP_USER_METRIC_HANDLE integer(8)
#define SCOREP_USER_PARAMETER_HANDLE integer(8)
#define SCOREP_USER_TOPOLOGY_HANDLE integer(8)
#define SCOREP_USER_INVALID_REGION -1
#define SCOREP_USER_INVALID_METRIC -1
#define SCOREP_USER_INVALID_PARAMETER -1
#define SCOREP_USER_INVALID_TOPOLOGY -1

#define SCOREP_USER_REGION_TYPE_COMMON 0
#define SCOREP_USER_REGION_TYPE_FUNCTION 1
#define SCOREP_USER_REGION_TYPE_LOOP 2
#define SCOREP_USER_REGION_TYPE_DYNAMIC 4
#define SCOREP_USER_REGION_TYPE_PHASE 8

#define SCOREP_USER_METRIC_TYPE_INT64 0
#define SCOREP_USER_METRIC_TYPE_UINT64 1
#define SCOREP_USER_METRIC_TYPE_DOUBLE 2
#define SCOREP_USER_METRIC_CONTEXT_GLOBAL 0
#define SCOREP_USER_METRIC_CONTEXT_CALLPATH 1

#ifdef SCOREP_USER_ENABLE

#define SCOREP_USER_REGION_DEFINE(h) integer(8),save::h=-1
#define SCOREP_USER_REGION_INIT(h,name,type) call SCOREP_F_Init(h,name,type,"",__LINE__)
#define SCOREP_USER_REGION_BEGIN(h,name,type) call SCOREP_F_Begin(h,name,type,"",__LINE__)
#define SCOREP_USER_REGION_ENTER(h) call SCOREP_F_RegionEnter(h)
#define SCOREP_USER_REGION_END(h) call SCOREP_F_RegionEnd(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name,type) call SCOREP_F_RegionByNameBegin(name,type,"",0)
#define SCOREP_USER_REGION_BY_NAME_END(name) call SCOREP_F_RegionByNameEnd(name)
#define SCOREP_USER_OA_PHASE_BEGIN(h,name,type) call SCOREP_F_OaBegin(h,name,type,"",__LINE__)
#define SCOREP_USER_OA_PHASE_END(h) call SCOREP_F_OaEnd(h)
#define SCOREP_USER_FUNC_DEFINE() integer(8),save::scrpfh=-1
#define SCOREP_USER_FUNC_BEGIN(name) call SCOREP_F_Begin(scrpfh,name,1,"",__LINE__)
#define SCOREP_USER_FUNC_END() call SCOREP_F_RegionEnd(scrpfh)
#define SCOREP_USER_REWIND_DEFINE(h) integer(8),save::h=-1
#define SCOREP_USER_REWIND_POINT(h,name) call SCOREP_F_RewindBegin(h,name,0,"",__LINE__)
#define SCOREP_USER_REWIND_CHECK(h,discard) call SCOREP_F_RewindRegionEnd(h,discard)
#define SCOREP_USER_PARAMETER_DEFINE(h) integer(8),save::h=-1
#define SCOREP_USER_PARAMETER_INT64(h,name,value) call SCOREP_F_ParameterInt64(h,name,value)
#define SCOREP_USER_PARAMETER_UINT64(h,name,value) call SCOREP_F_ParameterUint64(h,name,value)
#define SCOREP_USER_PARAMETER_STRING(h,name,value) call SCOREP_F_ParameterString(h,name,value)
#define SCOREP_USER_METRIC_LOCAL(h) integer(8),save::h=-1
#define SCOREP_USER_METRIC_INIT(h,name,unit,type,context) call SCOREP_F_InitMetric(h,name,unit,type,context)
#define SCOREP_USER_METRIC_INT64(h,value) call SCOREP_F_MetricInt64(h,value)
#define SCOREP_USER_METRIC_UINT64(h,value) call SCOREP_F_MetricUint64(h,value)
#define SCOREP_USER_METRIC_DOUBLE(h,value) call SCOREP_F_MetricDouble(h,value)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h) integer(8),save::h=-1
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,name,n) call SCOREP_F_CartTopologyCreate(h,name,n)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,size,periodic,name) call SCOREP_F_CartTopologyAddDim(h,size,periodic,name)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h) call SCOREP_F_CartTopologyInit(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,n,array) call SCOREP_F_CartTopologySetCoords(h,n,array)
#define SCOREP_RECORDING_ON() call SCOREP_F_EnableRecording()
#define SCOREP_RECORDING_OFF() call SCOREP_F_DisableRecording()
#define SCOREP_RECORDING_IS_ON(flag) call SCOREP_F_RecordingEnabled(flag)

#else

#define SCOREP_USER_REGION_DEFINE(h)
#define SCOREP_USER_REGION_INIT(h,name,type)
#define SCOREP_USER_REGION_BEGIN(h,name,type)
#define SCOREP_USER_REGION_ENTER(h)
#define SCOREP_USER_REGION_END(h)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name,type)
#define SCOREP_USER_REGION_BY_NAME_END(name)
#define SCOREP_USER_OA_PHASE_BEGIN(h,name,type)
#define SCOREP_USER_OA_PHASE_END(h)
#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN(name)
#define SCOREP_USER_FUNC_END()
#define SCOREP_USER_REWIND_DEFINE(h)
#define SCOREP_USER_REWIND_POINT(h,name)
#define SCOREP_USER_REWIND_CHECK(h,discard)
#define SCOREP_USER_PARAMETER_DEFINE(h)
#define SCOREP_USER_PARAMETER_INT64(h,name,value)
#define SCOREP_USER_PARAMETER_UINT64(h,name,value)
#define SCOREP_USER_PARAMETER_STRING(h,name,value)
#define SCOREP_USER_METRIC_LOCAL(h)
#define SCOREP_USER_METRIC_INIT(h,name,unit,type,context)
#define SCOREP_USER_METRIC_INT64(h,value)
#define SCOREP_USER_METRIC_UINT64(h,value)
#define SCOREP_USER_METRIC_DOUBLE(h,value)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(h,name,n)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(h,size,periodic,name)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(h)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(h,n,array)
#define SCOREP_RECORDING_ON()
#define SCOREP_RECORDING_OFF()
#define SCOREP_RECORDING_IS_ON(flag) flag=.false.

#endif
