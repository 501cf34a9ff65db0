! The same traffic through each Fortran binding, in one program. It is compiled once for each, with BINDING set
! to the subroutine's name, and once without for the main program.
#ifdef BINDING
subroutine BINDING(rank)
#if defined F08
    use mpi_f08
    implicit none
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: status
#else
#if defined MODULE
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: requests(2), status(MPI_STATUS_SIZE)
#endif
    integer :: rank, error, count, total(3), sent(5), received(50)

    total = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (any(total /= 3)) error stop 'MPI_IN_PLACE'
    sent = rank + 10
    call MPI_Irecv(received, 50, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(sent, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Waitall(0, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (any(received(1:5) /= 11 - rank)) error stop 'MPI_Irecv'
    if (rank == 0) then
        call MPI_Send(sent, 2, MPI_INTEGER, 1, 6, MPI_COMM_WORLD, error)
    else
        call MPI_Recv(received, 50, MPI_INTEGER, MPI_ANY_SOURCE, 6, MPI_COMM_WORLD, status, error)
        call MPI_Get_count(status, MPI_INTEGER, count, error)
        if (count /= 2) error stop 'status'
    end if
end subroutine
#else
program bindings
    use mpi_f08
    implicit none
    integer :: rank
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call with_header(rank)
    call with_module(rank)
    call with_f08(rank)
    call MPI_Finalize()
end program
#endif
