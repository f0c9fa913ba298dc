! Worksharing, locks and tasks, through Fortran's entry points.
program constructs
  use omp_lib
  implicit none
  integer :: total, i, depth
  integer(omp_lock_kind) :: simple
  integer(omp_nest_lock_kind) :: nested
  total = 0
  call omp_init_lock(simple)
  call omp_init_nest_lock(nested)
  !$omp parallel num_threads(2) private(depth)
  !$omp do &
  !$omp& schedule(dynamic)
  do i = 1, 4
    !$omp critical (sum)
    total = total + i
    !$omp end critical (sum)
  end do
  !$omp end do
  call omp_set_lock(simple)
  total = total + 100
  call omp_unset_lock(simple)
  !$omp barrier
  call omp_set_nest_lock(nested)
  depth = omp_test_nest_lock(nested)
  total = total + 1000 * depth
  call omp_unset_nest_lock(nested)
  call omp_unset_nest_lock(nested)
  !$omp barrier
  !$omp sections
  !$omp section
  !$omp task &
  !$omp& shared(total)
  total = total + 10000
  !$omp end task
  !$omp taskwait
  !$omp end sections
  !$omp end parallel
  call omp_destroy_lock(simple)
  call omp_destroy_nest_lock(nested)
  print '(i0)', total
end program
