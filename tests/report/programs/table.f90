! Spends its time writing an array as text.
program table
    real(8) :: values(20000), seconds = 0
    call random_number(values)
    do while (seconds < 0.4)
        write(10, *) values
        call cpu_time(seconds)
    end do
end program
