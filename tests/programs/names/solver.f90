! The tests know the line numbers.
module Grid
contains
  subroutine Refine(x)
    real :: x
    call halve()
  contains
    subroutine halve()
      x = x / 2
      print *, x
    end subroutine
  end subroutine
end module

subroutine binvcrhs(x)
  real :: x
  print *, x
end subroutine

program Solver
  use grid
  real :: x = 4
  call refine(x)
  call binvcrhs(x)
end program
