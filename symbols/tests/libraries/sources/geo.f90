! The tests know the line numbers.
module geo
  interface
    module subroutine area(x)
      real :: x
    end subroutine
  end interface
contains
  subroutine Scale_It(x)
    real :: x
    call inner()
  contains
    subroutine inner()
      x = x * 2
    end subroutine
  end subroutine
end module

submodule (geo) impl
contains
  module subroutine area(x)
    real :: x
    call helper(x)
  end subroutine
  subroutine helper(x)
    real :: x
    x = x + 1
  end subroutine
end submodule

subroutine first(x)
  real :: x
  x = 1
  entry second(x)
  x = x + 2
end subroutine

subroutine callback() bind(c, name="Callback_")
end subroutine

program Demo
  use geo
  real :: x
  call first(x)
  call scale_it(x)
  print *, x
end program
