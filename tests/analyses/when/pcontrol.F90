! Calls MPI_Pcontrol through each of the three bindings. Of the regions, only those named "on" are measured.
#define TRY(binding) \
    call MPI_Pcontrol(0); call mark("off"); call MPI_Pcontrol(2); call mark("off"); \
    call MPI_Pcontrol(1); call mark("on " // binding)

subroutine mark(name)
    use rankprof
    character(len=*), intent(in) :: name
    call rankprof_region_begin(name)
    call rankprof_region_end(name)
end subroutine

subroutine by_include()
    include "mpif.h"
    TRY("mpif.h")
end subroutine

subroutine by_module()
    use mpi
    TRY("mpi")
end subroutine

program pcontrol
    use mpi_f08
    call MPI_Init()
    call by_include()
    call by_module()
    TRY("mpi_f08")
    call MPI_Finalize()
end program
