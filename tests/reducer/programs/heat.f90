! Fortran names of several kinds. It is never run.
module solver
contains
  subroutine relax(field)
    real :: field(1000)
    integer :: i
    !$omp parallel do
    do i = 1, 1000
      field(i) = field(i) * 0.5
    end do
  end subroutine
end module

subroutine legacy(field)
  real :: field(1000)
  field(1) = 2
end subroutine

program heat
  use solver
  real :: field(1000)
  call legacy(field)
  call relax(field)
  call show()
contains
  subroutine show()
    print *, field(1)
  end subroutine
end program
