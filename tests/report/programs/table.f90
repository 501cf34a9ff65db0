! Spends its time writing an array as text.
program table
    real(8), allocatable :: values(:)
    allocate(values(500000))
    call random_number(values)
    write(10, *) values
end program
