! Writes a text file and a binary one, and reads the binary one back.
program records
  implicit none
  integer :: i, text_size, binary_size
  real(8) :: field(50000) = 1
  open(10, file='text')
  do i = 1, 2000
    write(10, '(i8, f12.3)') i, i / 3.0
  end do
  close(10)
  open(11, file='binary', access='stream')
  write(11) field
  close(11)
  open(11, file='binary', access='stream')
  read(11) field
  close(11)
  inquire(file='text', size=text_size)
  inquire(file='binary', size=binary_size)
  print '(a, i0, a)', 'text 0 ', text_size, ' -1'
  print '(a, i0, 1x, i0, a)', 'binary ', binary_size, binary_size, ' -1'
end program
