module tools
  integer, volatile :: total = 0
contains
  subroutine kept()
    total = total + 3
  end subroutine
  subroutine dropped()
    total = total + 4
  end subroutine
end module

subroutine outside()
  use tools
  call dropped()
  call kept()
end subroutine

program sums
  use tools
  call inner()
contains
  subroutine inner()
    call outside()
    print '(i0)', total
  end subroutine
end program
