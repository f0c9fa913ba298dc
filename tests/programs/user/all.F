! Uses every macro once. It is valid in fixed and in free form.
#include "scorep/SCOREP_User.inc"
      subroutine leaf()
      implicit none
      SCOREP_USER_FUNC_DEFINE()
      SCOREP_USER_FUNC_BEGIN("leaf")
      SCOREP_USER_FUNC_END()
      end

      subroutine regions()
      implicit none
      SCOREP_USER_REGION_DEFINE(loop)
      SCOREP_USER_REGION_DEFINE(step)
      SCOREP_USER_REGION_DEFINE(global)
      SCOREP_USER_REGION_DEFINE(phase)
      SCOREP_USER_REWIND_DEFINE(point)
      integer i
      SCOREP_USER_REGION_BEGIN(loop,"loop",SCOREP_USER_REGION_TYPE_LOOP)
      do i = 1, 3
      SCOREP_USER_REGION_BEGIN(step,"step",SCOREP_USER_REGION_TYPE_DYNAMIC)
      call leaf()
      SCOREP_USER_REGION_END(step)
      end do
      SCOREP_USER_REGION_END(loop)
      SCOREP_USER_REGION_INIT(global,"global",SCOREP_USER_REGION_TYPE_COMMON)
      SCOREP_USER_REGION_ENTER(global)
      SCOREP_USER_OA_PHASE_BEGIN(phase,"phase",SCOREP_USER_REGION_TYPE_PHASE)
      call leaf()
      SCOREP_USER_OA_PHASE_END(phase)
      SCOREP_USER_REGION_END(global)
      SCOREP_USER_REWIND_POINT(point,"point")
      call leaf()
      SCOREP_USER_REWIND_CHECK(point,.false.)
      end

      subroutine parameters(n)
      implicit none
      SCOREP_USER_PARAMETER_DEFINE(p)
      SCOREP_USER_PARAMETER_DEFINE(q)
      SCOREP_USER_PARAMETER_DEFINE(r)
      integer(8) n
      SCOREP_USER_REGION_BY_NAME_BEGIN("solve",SCOREP_USER_REGION_TYPE_COMMON)
      call leaf()
      if (n > 0) then
      SCOREP_USER_PARAMETER_INT64(p,"offset",-mod(n,2_8))
      SCOREP_USER_PARAMETER_UINT64(q,"size",8_8)
      SCOREP_USER_PARAMETER_STRING(r,"method","a<b")
      call leaf()
      end if
      SCOREP_USER_REGION_BY_NAME_END("solve")
      end

      subroutine metrics()
      implicit none
      SCOREP_USER_METRIC_LOCAL(b)
      SCOREP_USER_METRIC_LOCAL(c)
      SCOREP_USER_METRIC_LOCAL(r)
      SCOREP_USER_METRIC_INIT(b,"balance","J",SCOREP_USER_METRIC_TYPE_INT64,SCOREP_USER_METRIC_CONTEXT_GLOBAL)
      SCOREP_USER_METRIC_INIT(c,"cells","#",SCOREP_USER_METRIC_TYPE_UINT64,SCOREP_USER_METRIC_CONTEXT_CALLPATH)
      SCOREP_USER_METRIC_INIT(r,"residual","m",SCOREP_USER_METRIC_TYPE_DOUBLE,SCOREP_USER_METRIC_CONTEXT_GLOBAL)
      SCOREP_USER_REGION_BY_NAME_BEGIN("count",SCOREP_USER_REGION_TYPE_COMMON)
      SCOREP_USER_METRIC_INT64(b,-7_8)
      SCOREP_USER_METRIC_INT64(b,2_8)
      SCOREP_USER_METRIC_UINT64(c,40_8)
      SCOREP_USER_METRIC_UINT64(c,2_8)
      SCOREP_USER_METRIC_DOUBLE(r,0.5d0)
      SCOREP_USER_METRIC_DOUBLE(r,-2.25d0)
      SCOREP_USER_REGION_BY_NAME_END("count")
      end

      subroutine topology()
      implicit none
      SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(grid)
      integer :: place(2) = [1, 2]
      SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(grid,"grid",2)
      SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid,2,.true.,"x")
      SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(grid,3,.false.,"y")
      SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(grid)
      SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(grid,2,place)
      end

      program all
      implicit none
      integer(8) n
      logical before, during
      call regions()
      do n = 0, 3
      call parameters(n)
      end do
      call metrics()
      call topology()
      SCOREP_RECORDING_IS_ON(before)
      SCOREP_RECORDING_OFF()
      SCOREP_RECORDING_IS_ON(during)
      call leaf()
      SCOREP_RECORDING_ON()
      print '(i0,1x,i0)', merge(1, 0, before), merge(1, 0, during)
      end
