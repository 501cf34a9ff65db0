module arrays
    implicit none
    real(8), allocatable :: field(:)
contains
    subroutine set_up()
        allocate (field(1000000), source=1d0)
    end subroutine

    subroutine step()
        real(8), allocatable :: work(:)
        allocate (work(500000))
        call random_number(work(1:10))
        field(1) = field(1) + work(1)
    end subroutine
end module

program main
    use arrays
    integer :: i
    call set_up()
    do i = 1, 10
        call step()
    end do
    if (field(1) < 0) print *, field(1)
end program
