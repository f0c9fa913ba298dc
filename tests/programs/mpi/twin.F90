! The same calls as twin.c, through the module if USE_MPI is defined, and else through mpif.h.
#ifdef USE_MPI
#define BINDING use mpi
#else
#define BINDING include 'mpif.h'
#endif

subroutine farewell(comm, key, value, state, ierr)
  BINDING
  integer :: comm, key, ierr
  integer(kind=MPI_ADDRESS_KIND) :: value, state
  print '(a, i0)', 'deleted ', value
  ierr = MPI_SUCCESS
end subroutine

subroutine old_farewell(comm, key, value, state, ierr)
  integer :: comm, key, value, state, ierr
  print '(a, i0)', 'deleted ', value
  ierr = 0
end subroutine

subroutine work()
  BINDING
  external farewell, old_farewell
  integer :: rank, size, key, line, file, ierr, requests(2), out(4), in(8)
  out = 0
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, size, ierr)
  call MPI_Irecv(in, 8, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), ierr)
  call MPI_Isend(out, 1 + rank, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), ierr)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
  call MPI_Sendrecv(out, 3, MPI_INTEGER, 1 - rank, 0, in, 8, MPI_INTEGER, 1 - rank, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
  call MPI_Allreduce(MPI_IN_PLACE, out, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  call MPI_Gatherv(out, 1 + rank, MPI_INTEGER, in, [1, 2], [0, 4], MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [2], [.false.], .false., line, ierr)
  call MPI_Cart_rank(line, [0], size, ierr)
  call MPI_Comm_free(line, ierr)
  call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, ierr)
  call MPI_File_write_all(file, out, 4, MPI_INTEGER, MPI_STATUS_IGNORE, ierr)
  call MPI_File_close(file, ierr)
  if (rank /= 0) return
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, key, 0_MPI_ADDRESS_KIND, ierr)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, 1_MPI_ADDRESS_KIND, ierr)
  call MPI_Keyval_create(MPI_NULL_COPY_FN, old_farewell, key, 0, ierr)
  call MPI_Attr_put(MPI_COMM_SELF, key, 2, ierr)
end subroutine

program twin
  BINDING
  integer :: rank, ierr
  logical :: finalized
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call work()
  call MPI_Finalize(ierr)
  call MPI_Finalized(finalized, ierr)
  if (rank == 0) print '(a, l1)', 'finalized ', finalized
end program
