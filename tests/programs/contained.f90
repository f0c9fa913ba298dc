module work
  implicit none
  integer, volatile :: total = 0
contains
  subroutine outer(step)
    integer, intent(in) :: step
    integer :: i, local
    local = step
    do i = 1, 10
      call first()
      call second()
    end do
  contains
    subroutine first()
      local = local + 1
      call second()
    end subroutine
    subroutine second()
      total = total + local
    end subroutine
  end subroutine
end module

program driver
  use work
  call outer(1)
  print '(i0)', total
end program
