#!/usr/bin/env bats
# The io analysis, on programs that say what they did; see io/scenes.h.
load analyses

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local from=$ROOT/tests/analyses/io flags=(-std=gnu2x -g -D_GNU_SOURCE -I"$ROOT" -pthread)
    local hardened=(-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -Wno-unused-result) program builds=()
    {
        for program in posix stdio; do
            gcc "${flags[@]}" -O0 -o $program "$from/$program.c"
            gcc "${flags[@]}" "${hardened[@]}" -o $program-hardened "$from/$program.c"
        done
        gcc "${flags[@]}" -O1 -o habits "$from/habits.c"
    } &
    builds+=($!)
    OMPI_CC=gcc mpicc.openmpi "${flags[@]}" -o parallel-openmpi "$from/parallel.c"
    MPICH_CC=gcc mpicc.mpich "${flags[@]}" -o parallel-mpich "$from/parallel.c"
    gfortran -g -o records "$from/records.f90"
    g++ -g -o streams "$from/streams.cpp"
    wait "${builds[@]}"
    export PATH=$BATS_FILE_TMPDIR:$PATH
}

# says COMMAND...: runs it in an empty folder, work/, and keeps what it says in `said`.
says() {
    rm -rf work results
    mkdir work
    (cd work && rankprof run --profile=io,quiet -o ../results "$@") </dev/null 2>&1 | cat >said
    cat said
}

# books_match EXPRESSION...: each file has what the program said, and the call paths have the same totals.
books_match() {
    local name read written calls column checks=("$@")
    while read -r name read written calls; do
        [[ $name == '*' ]] || name=$(pwd -P)/work/$name
        checks+=("total('bytes_read', path='$name') == $read" "total('bytes_written', path='$name') == $written"
            "$calls in (-1, total('calls', path='$name'))")
    done <said
    ((${#checks[@]} > $#))
    view_shows io "${checks[@]}"
    for column in io io-sites; do
        rankprof report results --view $column --format json | jq -c '[map(.bytes_read), map(.bytes_written), map(.calls) | add]'
    done | uniq | wc -l | grep -x 1
}

# exact COMMAND...: and no other file shows.
exact() {
    says "$@"
    books_match "len(rows) == $(wc -l <said)"
}

# both PROGRAM SCENE: as it is written, and with the 64, _chk and inline forms.
both() {
    exact "$1" "$2"
    exact "$1-hardened" "$2"
}

# io_findings_are NAME...
io_findings_are() {
    view_shows findings "[row.finding for row in rows if row.finding in
        ('tiny_writes', 'tiny_reads', 'metadata_storm', 'slow_io', 'io')] == '$*'.split()"
}

@test "POSIX: plain, positioned, vectored and copying calls" {
    nm -u "$BATS_FILE_TMPDIR/posix-hardened" | grep __pread64_chk
    both posix data_calls
    view_shows io 'row(path="*/a").tiny_writes == 3' 'row(path="*/a").tiny_reads == 2' 'row(path="*/a").time > 0'
    rankprof report results | grep -E '^I/O +1[0-9.]+ KiB read, '
}

@test "POSIX: asynchronous calls" {
    both posix asynchronous
}

@test "names: relative paths, chdir, folders' descriptors, missing files and the old stat" {
    both posix names
    view_shows io 'row(path="*/sub/a").metadata_calls == 4'
}

@test "descriptors: duplicated, and closed and reused past the wrappers" {
    exact posix duplicates
}

@test "descriptors: inherited and redirected through fork, vfork and exec" {
    exact posix processes
}

@test "threads share a file, and SIGKILL loses nothing" {
    exact posix killed_threads
}

@test "pipes, sockets, devices, /proc and /sys are no files" {
    says posix no_files
    [[ ! -s said ]]
    view_shows io 'rows == []'
    view_shows findings 'not any(row.finding.startswith(("tiny", "metadata", "slow_io")) for row in rows)'
    rankprof report results --view io | grep 'no file was used'
}

@test "stdio: every form, mixed with inline putc and getc" {
    nm -u "$BATS_FILE_TMPDIR/stdio-hardened" | grep -cE '__(overflow|uflow|fprintf_chk|fgets_chk|fread_chk)' | grep -x 5
    both stdio every_form
}

@test "stdio: scanf to the end of a file whose buffers are all alike" {
    exact stdio scan_to_end
}

@test "stdio: reopened standard streams that are left open, over a fork" {
    exact stdio-hardened left_open
}

@test "stdio: threads share a stream, and a cancelled one gives up its lock" {
    exact timeout -s KILL 20 stdio-hardened threads
}

@test "stdio: a stream with functions of its own is counted once, and one in memory not at all" {
    exact stdio streams_of_no_file
}

@test "a library's own getline is left alone" {
    gcc -shared -fPIC -DLIBRARY -o libown.so "$ROOT/tests/analyses/io/own_getline.c"
    gcc -o own "$ROOT/tests/analyses/io/own_getline.c" ./libown.so
    profiled io ./own
}

@test "Fortran" {
    exact records
    view_shows io-sites 'total("bytes_written", file="*/records.f90", line=12) == 400000'
}

@test "C++ streams, also the standard ones" {
    seq 5000 >input
    profiled io streams <input >output
    cmp input output
    local size
    size=$(wc -c <input)
    view_shows io "row(path='*/input').bytes_read == row(path='*/output').bytes_written == $size" \
        "row(path='*/copy').bytes_read == row(path='*/copy').bytes_written == $size"
}

@test "MPI-IO: ompio and ROMIO in Open MPI, without MPI's own files" {
    for component in ompio romio321; do
        exact mpirun.openmpi -n 2 --mca mpi_yield_when_idle 1 --mca io $component parallel-openmpi
        view_shows io-sites 'row(call="MPI_File_write_at", function="main").bytes_written == 200000'
    done
}

@test "MPI-IO: MPICH" {
    exact mpirun.mpich -n 2 parallel-mpich
}

@test "many files: totals stay right, the heavy ones that come last are named, and little is kept" {
    FILES=60000 says habits many_files
    books_match 'len(rows) < 3000' 'row(path="*/work/part-[*].dat").files == ""'
    (($(stat -c %s results/profile.h5) < 500000))
}

@test "many files: the same in the smallest raw file" {
    mkdir spool work
    (cd work && FILES=20000 RANKPROF_SPOOL=$PWD/../spool RANKPROF_TASK=step:0:1 RANKPROF_BUDGET=262144 \
        LD_PRELOAD=${COLLECTOR%.so}-io.so:$COLLECTOR habits many_files) | cat >said
    reduce
    books_match
    rankprof report results >summary
    run -1 grep 'limit' summary
}

@test "findings: tiny writes name the file and the line" {
    says habits write_bytes
    view_shows findings 'row(finding="tiny_writes", evidence="*write in write_bytes*/bytes.dat*").line == 22'
    io_findings_are tiny_writes
}

@test "findings: a flush after each line makes tiny writes, and a buffer does not" {
    says habits flush_lines
    view_shows findings 'row(finding="tiny_writes", evidence="*fflush in flush_lines*/lines.log*")'
    says habits buffer_lines
    io_findings_are slow_io
}

@test "findings: tiny reads" {
    says habits read_words
    view_shows findings 'row(finding="tiny_reads", evidence="*in read_words*/words.dat*")'
}

@test "findings: a metadata storm" {
    says habits poll_flag
    view_shows findings 'row(finding="metadata_storm", evidence="*in poll_flag*/done.flag*")'
}

@test "findings: slow I/O names the slow file and its line, in place of the sampled finding" {
    says habits checkpoint
    view_shows findings 'row(finding="slow_io", evidence="*in checkpoint*/checkpoint.dat*").line == 60'
    io_findings_are slow_io
    view_shows io-sites 'row(line=58).path.endswith("/quick.dat")' 'row(line=58).calls == 500'
    view_shows 'functions --metric io_bytes_written' 'row(function="checkpoint").inclusive > 1e6'
}

@test "--redact hides folders, also those that the program listed" {
    says posix names
    for view in io io-sites summary; do
        rankprof report results --view $view --format json --redact
    done >redacted
    run -1 grep -E 'work|sub"|/sub|bats' redacted
    view_shows 'io --redact' 'row(path="none").calls == 2' 'row(path="<folder>")' 'total("bytes_written") == 60'
}
