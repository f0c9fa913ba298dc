! The same calls as twin.c, through the binding that MPIF_H, USE_MPI or USE_MPI_F08 names.
#if defined(USE_MPI_F08)
#define BINDING use mpi_f08
#define HANDLE(kind) type(kind)
#define STATUS type(MPI_Status)
#define STATUSES(n) type(MPI_Status), dimension(n)
#define NUMBER(handle) handle%MPI_VAL
#define TAG_OF(status) status%MPI_TAG
#define IERROR
#else
#ifdef USE_MPI
#define BINDING use mpi
#else
#define BINDING include 'mpif.h'
#endif
#define HANDLE(kind) integer
#define STATUS integer, dimension(MPI_STATUS_SIZE)
#define STATUSES(n) integer, dimension(MPI_STATUS_SIZE, n)
#define NUMBER(handle) handle
#define TAG_OF(status) status(MPI_TAG)
#define IERROR , ierror
#endif
#define WORLD MPI_COMM_WORLD

subroutine messages(rank, other)
  BINDING
  integer :: rank, other, ierror, count, index, indices(2)
  integer, asynchronous :: out(12), in(12)
  HANDLE(MPI_Request) :: requests(2)
  HANDLE(MPI_Message) :: message
  HANDLE(MPI_Datatype) :: pair
  STATUS :: status
  STATUSES(2) :: statuses
  logical :: flag
  out = [(index, index = 1, 12)]
  in = 0
  call MPI_Irecv(in, 8, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, requests(1) IERROR)
  call MPI_Isend(out, 1 + rank, MPI_INTEGER, other, 1, WORLD, requests(2) IERROR)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE IERROR)
  call MPI_Sendrecv(out, 3, MPI_INTEGER, other, 2, in, 8, MPI_INTEGER, other, 2, WORLD, status IERROR)
  call MPI_Get_count(status, MPI_INTEGER, count IERROR)
  if (count /= 3 .or. TAG_OF(status) /= 2) error stop 'status'
  call MPI_Send(out, 4, MPI_INTEGER, MPI_PROC_NULL, 3, WORLD IERROR)

  ! Array sections. Where the binding supports them, it makes a datatype instead of a copy.
  if (rank == 0) call MPI_Send(out(1:12:3), 4, MPI_INTEGER, other, 4, WORLD IERROR)
  if (rank == 1) call MPI_Recv(in(1:8:2), 4, MPI_INTEGER, other, 4, WORLD, MPI_STATUS_IGNORE IERROR)
  if (rank == 1 .and. in(7) /= 10) error stop 'section'
  if (MPI_SUBARRAYS_SUPPORTED) then
    call MPI_Irecv(in(1:12:2), 6, MPI_INTEGER, other, 5, WORLD, requests(1) IERROR)
  else
    call MPI_Irecv(in, 6, MPI_INTEGER, other, 5, WORLD, requests(1) IERROR)
  end if
  call MPI_Ssend(out, 5, MPI_INTEGER, other, 5, WORLD IERROR)
  call MPI_Waitany(2, requests, index, MPI_STATUS_IGNORE IERROR)

  call MPI_Type_contiguous(2, MPI_INTEGER, pair IERROR)
  call MPI_Type_commit(pair IERROR)
  call MPI_Type_size(pair, count IERROR)
  call MPI_Recv_init(in, 3, pair, other, 6, WORLD, requests(1) IERROR)
  call MPI_Send_init(out, 3, pair, other, 6, WORLD, requests(2) IERROR)
  call MPI_Type_free(pair IERROR)
  do index = 1, 2
    call MPI_Startall(2, requests IERROR)
    call MPI_Waitall(2, requests, statuses IERROR)
  end do
  call MPI_Request_free(requests(1) IERROR)
  call MPI_Request_free(requests(2) IERROR)

  call MPI_Isend(out, 7, MPI_INTEGER, other, 7, WORLD, requests(2) IERROR)
  call MPI_Mprobe(other, 7, WORLD, message, MPI_STATUS_IGNORE IERROR)
  call MPI_Mrecv(in, 8, MPI_INTEGER, message, MPI_STATUS_IGNORE IERROR)
  call MPI_Waitsome(2, requests, count, indices, MPI_STATUSES_IGNORE IERROR)
  call MPI_Irecv(in, 1, MPI_INTEGER, other, 8, WORLD, requests(1) IERROR)
  call MPI_Cancel(requests(1) IERROR)
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE IERROR)
  call MPI_Test(requests(1), flag, status IERROR)

  call MPI_Waitall(0, requests, statuses IERROR)
  call MPI_Waitany(0, requests, index, status IERROR)
  call MPI_Waitsome(0, requests, count, indices, statuses IERROR)
  call MPI_Testall(0, requests, flag, statuses IERROR)
  call MPI_Testany(0, requests, index, flag, status IERROR)
  call MPI_Testsome(0, requests, count, indices, statuses IERROR)

  ! C completes a request of ours, and we one of C's.
  call MPI_Irecv(in, 9, MPI_INTEGER, other, 9, WORLD, requests(1) IERROR)
  call swap_requests(NUMBER(WORLD), other, NUMBER(requests(1)))
  call MPI_Wait(requests(1), MPI_STATUS_IGNORE IERROR)
end subroutine

subroutine collectives(rank)
  BINDING
  integer :: rank, ierror, size, ones(2), counts(2), offsets(2)
  integer, asynchronous :: out(12), in(12)
  integer(kind=MPI_ADDRESS_KIND) :: far(2)
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Comm) :: ring, part
  HANDLE(MPI_Datatype) :: types(2)
  out = 1
  ones = 1
  counts = [1, 2]
  offsets = [0, 4]
  far = [0, 4]
  types = MPI_INTEGER
  call MPI_Comm_size(WORLD, size IERROR)
  call MPI_Bcast(out(1:12:4), 3, MPI_INTEGER, 1, WORLD IERROR)
  call MPI_Allreduce(MPI_IN_PLACE, out, 4, MPI_INTEGER, MPI_SUM, WORLD IERROR)
  if (out(1) /= 2) error stop 'in place'
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INTEGER, WORLD IERROR)
  if (rank == 0) call MPI_Scatter(out, 3, MPI_INTEGER, MPI_IN_PLACE, 0, MPI_INTEGER, 0, WORLD IERROR)
  if (rank == 1) call MPI_Scatter(out, 0, MPI_INTEGER, in, 3, MPI_INTEGER, 0, WORLD IERROR)
  call MPI_Gatherv(out, 1 + rank, MPI_INTEGER, in, counts, offsets, MPI_INTEGER, 0, WORLD IERROR)
  call MPI_Alltoallw(out, ones, offsets, types, in, ones, offsets, types, WORLD IERROR)
  call MPI_Reduce_scatter(out, in, counts, MPI_INTEGER, MPI_SUM, WORLD IERROR)
  call MPI_Iallreduce(MPI_IN_PLACE, out, 5, MPI_INTEGER, MPI_MAX, WORLD, request IERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE IERROR)

  call MPI_Cart_create(WORLD, 1, [2], [.false.], .false., ring IERROR)
  call MPI_Cart_rank(ring, [0], size IERROR)
  call MPI_Cartdim_get(ring, size IERROR)
  call MPI_Topo_test(ring, size IERROR)
  call MPI_Cart_sub(ring, [.true.], part IERROR)
  call MPI_Neighbor_allgatherv(out, 1, MPI_INTEGER, in, ones, offsets, MPI_INTEGER, part IERROR)
  call MPI_Comm_free(part IERROR)
  call MPI_Comm_free(ring IERROR)
  call MPI_Dist_graph_create_adjacent(WORLD, 1, [1 - rank], ones, 1, [1 - rank], ones, &
                                      MPI_INFO_NULL, .false., ring IERROR)
  call MPI_Neighbor_alltoallw(out, ones, far, types, in, ones, far, types, ring IERROR)
  call MPI_Comm_free(ring IERROR)
end subroutine

subroutine one_sided(other)
  BINDING
  integer :: other, ierror
  integer, asynchronous :: out(4), in(4), exposed(8)
  integer(kind=MPI_ADDRESS_KIND), parameter :: size = 32, first = 0, fifth = 4
  HANDLE(MPI_Win) :: window
  out = 1
  exposed = 0
  call MPI_Win_create(exposed, size, 4, MPI_INFO_NULL, WORLD, window IERROR)
  call MPI_Win_fence(0, window IERROR)
  call MPI_Put(out, 3, MPI_INTEGER, other, first, 3, MPI_INTEGER, window IERROR)
  call MPI_Get(in, 2, MPI_INTEGER, other, fifth, 2, MPI_INTEGER, window IERROR)
  call MPI_Win_fence(MPI_MODE_NOSUCCEED, window IERROR)
  call MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window IERROR)
  call MPI_Accumulate(out, 4, MPI_INTEGER, other, first, 4, MPI_INTEGER, MPI_SUM, window IERROR)
  call MPI_Win_unlock(other, window IERROR)
  call MPI_Win_free(window IERROR)
end subroutine

subroutine files(rank)
  BINDING
  integer :: rank, ierror
  integer, asynchronous :: values(8)
  integer(kind=MPI_OFFSET_KIND) :: offset
  HANDLE(MPI_File) :: file
  HANDLE(MPI_Request) :: request
  values = 1
  offset = 16 * rank
  call MPI_File_open(WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file IERROR)
  call MPI_File_write_at_all(file, offset, values(1:8:2), 4, MPI_INTEGER, MPI_STATUS_IGNORE IERROR)
  call MPI_File_iread_at(file, offset, values, 3, MPI_INTEGER, request IERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE IERROR)
  call MPI_File_close(file IERROR)
end subroutine

subroutine farewell(comm, key, value, state, ierror)
  BINDING
  HANDLE(MPI_Comm) :: comm
  integer :: key, ierror
  integer(kind=MPI_ADDRESS_KIND) :: value, state
  call say_deleted(int(value))
  ierror = MPI_SUCCESS
end subroutine

! Most bindings serve these without the C functions.
subroutine attributes(rank)
  BINDING
  external farewell
  integer :: rank, ierror, key
  integer(kind=MPI_ADDRESS_KIND) :: value
  HANDLE(MPI_Info) :: info
  HANDLE(MPI_Datatype) :: type
  character(len=8) :: text
  logical :: found
  do value = 1, 2 - 2 * rank
    call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, key, 0_MPI_ADDRESS_KIND IERROR)
    call MPI_Comm_set_attr(MPI_COMM_SELF, key, value IERROR)
  end do
  call MPI_Comm_get_attr(WORLD, MPI_TAG_UB, value, found IERROR)
  if (.not. found .or. value < 32767) error stop 'attribute'
  call MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, type IERROR)
  call MPI_Info_create(info IERROR)
  call MPI_Info_set(info, 'colour', 'green' IERROR)
  call MPI_Info_get(info, 'colour', 8, text, found IERROR)
  if (text /= 'green') error stop 'info'
  call MPI_Info_free(info IERROR)
end subroutine

program twin
  BINDING
  integer :: rank, ierror
  logical :: finalized
  call MPI_Init(ierror)
  call MPI_Comm_rank(WORLD, rank IERROR)
  call messages(rank, 1 - rank)
  call collectives(rank)
  call one_sided(1 - rank)
  call files(rank)
  call attributes(rank)
  call MPI_Finalize(ierror)
  call MPI_Finalized(finalized IERROR)
  if (.not. finalized) error stop 'finalized'
end program
