program uses_module
    use rankprof
    implicit none
    character(len=20) :: padded = "measured"

    call rankprof_pause()
    call rankprof_region_begin("unmeasured")
    call rankprof_region_end("unmeasured")
    call rankprof_resume()
    call rankprof_region_begin(padded)
    call rankprof_region_end("measured")
end program
