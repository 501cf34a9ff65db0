! Tells rankprof what to measure, from Fortran 2003 or later:
!
!     use rankprof
!     call rankprof_pause()                 stop measuring this rank, with all its threads
!     call rankprof_resume()                measure it again, or at last under --profile=paused
!     call rankprof_region_begin("solve")   time a region of the calling thread, by its name
!     call rankprof_region_end("solve")
!
! Compile this file with the program. There is no library to link, and the file may be copied into a project.
! When the job is not profiled the calls do nothing. rankprof.h explains the way to the profiler.
module rankprof
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: rankprof_pause, rankprof_resume, rankprof_region_begin, rankprof_region_end

    integer(c_int), parameter :: query = int(z'726b7072', c_int)
    integer(c_int), parameter :: to_pause = 0, to_resume = 1, to_begin = 2, to_end = 3

    interface
        function confstr(name, buffer, size) bind(c, name="confstr")
            import :: c_int, c_ptr, c_size_t
            integer(c_int), value :: name
            type(c_ptr), value :: buffer
            integer(c_size_t), value :: size
            integer(c_size_t) :: confstr
        end function
    end interface

    abstract interface
        subroutine profiler_entry(request, name, length) bind(c)
            import :: c_char, c_int, c_size_t
            integer(c_int), value :: request
            character(kind=c_char), intent(in) :: name(*)
            integer(c_size_t), value :: length
        end subroutine
    end interface

contains

    ! Recursive, as all here, so that threads do not share its variables.
    recursive subroutine send(request, name)
        integer(c_int), intent(in) :: request
        character(len=*), intent(in) :: name
        procedure(profiler_entry), pointer :: profiler
        integer(c_size_t) :: answer

        answer = confstr(query, c_null_ptr, 0_c_size_t)
        if (answer == 0) return
        call c_f_procpointer(transfer(answer, c_null_funptr), profiler)
        call profiler(request, name, len(name, c_size_t))
    end subroutine

    recursive subroutine rankprof_pause()
        call send(to_pause, "")
    end subroutine

    recursive subroutine rankprof_resume()
        call send(to_resume, "")
    end subroutine

    recursive subroutine rankprof_region_begin(name)
        character(len=*), intent(in) :: name
        call send(to_begin, name)
    end subroutine

    recursive subroutine rankprof_region_end(name)
        character(len=*), intent(in) :: name
        call send(to_end, name)
    end subroutine
end module
