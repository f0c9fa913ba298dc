program teams
  implicit none
  integer :: i
  real :: values(100)
  !$omp parallel num_threads(2) &
  !$omp   shared(values)
  !$omp do
  do i = 1, 100
    values(i) = i
  end do
  !$omp end do
  values(1) = values(2)
  !$omp barrier
  values(3) = values(4)
  !$omp end parallel
  print '(f0.0)', sum(values)
end program
