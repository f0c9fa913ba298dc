c     Routines as old codes have them.
      subroutine binvcrhs(x)
      x = x + 1
      end
      subroutine lhsinit(x)
      x = x + 2
      end
      subroutine x_solve(x)
      call binvcrhs(x)
      call lhsinit(x)
      end
      program bt
      x = 0
      call x_solve(x)
      print *, x
      end
