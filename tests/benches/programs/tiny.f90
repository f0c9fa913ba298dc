! Particles on springs, in the style of codes that have a routine for every formula: tiny STEPS
! Compile it with -fno-inline.
module vectors
  implicit none
contains
  pure real(8) function dot(a, b)
    real(8), intent(in) :: a(3), b(3)
    dot = a(1)*b(1) + a(2)*b(2) + a(3)*b(3)
  end function

  pure real(8) function length(a)
    real(8), intent(in) :: a(3)
    length = sqrt(dot(a, a))
  end function

  pure subroutine difference(a, b, d)
    real(8), intent(in) :: a(3), b(3)
    real(8), intent(out) :: d(3)
    d = a - b
  end subroutine

  pure subroutine add_scaled(a, factor, b)
    real(8), intent(inout) :: a(3)
    real(8), intent(in) :: factor, b(3)
    a = a + factor*b
  end subroutine
end module

module springs
  use vectors
  implicit none
  integer, parameter :: n = 2000
  real(8), parameter :: dt = 1d-3
  real(8) :: x(3, n), v(3, n)
contains
  pure real(8) function tension(distance)
    real(8), intent(in) :: distance
    tension = (distance - 1d0)/distance
  end function

  subroutine pull(i, j)
    integer, intent(in) :: i, j
    real(8) :: d(3), force
    call difference(x(:, j), x(:, i), d)
    force = dt*tension(length(d))
    call add_scaled(v(:, i), force, d)
    call add_scaled(v(:, j), -force, d)
  end subroutine

  subroutine step()
    integer :: i
    do i = 1, n - 1
      call pull(i, i + 1)
    end do
    do i = 1, n
      call add_scaled(x(:, i), dt, v(:, i))
    end do
  end subroutine
end module

program tiny
  use springs
  implicit none
  integer :: i, steps
  character(16) :: argument
  call get_command_argument(1, argument)
  read (argument, *) steps
  v = 0
  do i = 1, n
    x(:, i) = [1.1d0*i, sin(1d0*i), cos(1d0*i)]
  end do
  do i = 1, steps
    call step()
  end do
  print *, sum(v**2)
end program
