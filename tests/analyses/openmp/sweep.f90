! A region with a lock, in Fortran.
program sweep
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer :: round, turns
  double precision :: start

  turns = 0
  call omp_init_lock(lock)
  !$omp parallel num_threads(2) private(round, start)
  do round = 1, 5
    !$omp barrier
    call omp_set_lock(lock)
    turns = turns + 1
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.01d0)
    end do
    call omp_unset_lock(lock)
  end do
  !$omp end parallel
  print '(a, i0)', 'turns=', turns
end program
