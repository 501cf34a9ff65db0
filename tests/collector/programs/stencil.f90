! OpenMP threads with a large local array.
module grid
    implicit none
contains
    subroutine relax(total)
        real(8), intent(out) :: total
        real(8) :: row(8192)
        integer :: i, sweep
        row = [(real(mod(i, 7), 8), i=1, size(row))]
        do sweep = 1, 6000
            do i = 2, size(row) - 1
                row(i) = (row(i - 1) + row(i + 1)) / 2
            end do
        end do
        total = sum(row)
    end subroutine
end module

program stencil
    use grid
    implicit none
    real(8) :: totals(8)
    integer :: i
    !$omp parallel do num_threads(2)
    do i = 1, size(totals)
        call relax(totals(i))
    end do
    print '(f12.3)', sum(totals)
end program
