#!/usr/bin/env bats
# The io analysis, on programs that say what they did; see io/scenes.h.
# shellcheck disable=SC2016 # the profiled shells expand
load analyses

PROBES=(wallclock mpi io memory openmp)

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

# says COMMAND...: runs it in an empty folder, work/, and keeps what it says in `said`. PROFILE replaces io.
says() {
    rm -rf work results
    mkdir work
    (cd work && rankprof run --profile="${PROFILE-io},quiet" -o ../results "$@") </dev/null 2>&1 | grep -v ' Killed ' >said || :
    cat said
}

# totals VIEW COLUMN: of the bytes read, the bytes written and the calls, which begin at that column.
totals() {
    rankprof report results --view "$1" --format csv |
        awk -F, -v at="$2" '{ for (i = 0; i < 3; i++) sum[i] += $(at + i) } END { print sum[0], sum[1], sum[2] }'
}

# books_match EXPRESSION...: each file has what the program said, and the call paths have the same totals.
books_match() {
    local name read written calls checks=("$@")
    while read -r name read written calls; do
        [[ $name == '*' ]] || name=$(pwd -P)/work/$name
        checks+=("total('bytes_read', path='$name') == $read" "total('bytes_written', path='$name') == $written"
            "$calls in (-1, total('calls', path='$name'))")
    done <said
    ((${#checks[@]} > $#))
    view_shows io "${checks[@]}"
    [[ $(totals io 2) == "$(totals io-sites 7)" ]]
}

# exact COMMAND...: and no other file shows.
exact() {
    says "$@"
    books_match "len(rows) == $(wc -l <said)"
}

# in_spool RANK:SIZE [NAME=VALUE...] COMMAND...: as `says`, for a rank of any step; `gather` then makes the results.
in_spool() {
    mkdir -p spool work
    (cd work && env RANKPROF_SPOOL="$PWD/../spool" RANKPROF_TASK="step:$1" \
        LD_PRELOAD="${COLLECTOR%.so}-io.so:$COLLECTOR" "${@:2}") | cat >said
}

gather() {
    mkdir results
    "$BUILD/tests/reducer/stage" fold spool node part.h5
    "$BUILD/tests/reducer/stage" merge results/profile.h5 part.h5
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

# own_library FLAG...: makes libown.so.
own_library() {
    gcc -std=gnu2x -w -shared -fPIC -DLIBRARY -o libown.so "$ROOT/tests/analyses/io/namesakes.c" "$@"
}

@test "a library's own functions and variables by the names of wrapped ones are left alone" {
    echo 'OWN { global: *; };' >own.map
    # With no versions at all, with those of the C library's functions, and with its own.
    for flag in -nostdlib -Wl,--no-as-needed -Wl,--version-script=own.map; do
        own_library $flag
        gcc -o own "$ROOT/tests/analyses/io/namesakes.c" ./libown.so
        ./own
        for profile in hotspots "${PROBES[@]}" "$(IFS=, && echo "${PROBES[*]}")"; do
            profiled "$profile" ./own
        done
    done
}

@test "calls of the C library get past a library that has its own version of the name" {
    echo 'OWN { global: *; };' >own.map
    own_library -Wl,--version-script=own.map
    LD_PRELOAD=$PWD/libown.so PROFILE=io,wallclock exact posix names
}

@test "a tool that is preloaded after us still gets the calls" {
    gcc -std=gnu2x -D_GNU_SOURCE -shared -fPIC -o libtool.so "$ROOT/tests/analyses/io/tool.c"
    touch flag
    for profile in io wallclock io,wallclock; do
        profiled $profile sh -c 'LD_PRELOAD=$LD_PRELOAD:./libtool.so exec unlink flag' >said
        [[ $(<said) == "the tool kept flag" && -e flag ]]
    done
}

@test "beside wallclock the counts are exact, and a wait in a call with an everyday name is in both" {
    for scene in names data_calls asynchronous; do
        PROFILE=io,wallclock exact posix $scene
    done
    PROFILE=io,wallclock exact stdio-hardened every_form
    gcc -std=gnu2x -D_GNU_SOURCE -g -pthread -o locked "$ROOT/tests/analyses/io/locked.c"
    local waited
    waited=$(profiled io,wallclock ./locked)
    view_shows io-sites "0.9 * $waited < row(call='*flock', function='wait_for_lock').time < 1.01 * $waited"
    view_shows 'functions --metric wall_time' "row(function='wait_for_lock').inclusive > 0.9 * $waited"
    view_shows waits 'row(function="*flock", called_by="wait_for_lock").time > 0.1'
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

# ROMIO asks which file system the folder is on.
ONLY_THE_PROGRAMS='{row.path.split("/")[-1] for row in rows} <= {"shared", "last", "work"}'

@test "MPI-IO: ompio and ROMIO in Open MPI, without MPI's own files" {
    for component in ompio romio321; do
        says mpirun.openmpi -n 2 --mca mpi_yield_when_idle 1 --mca io $component parallel-openmpi
        books_match "$ONLY_THE_PROGRAMS"
        view_shows io-sites 'row(call="MPI_File_write_at", function="main").bytes_written == 200000'
    done
}

@test "MPI-IO: MPICH" {
    says mpirun.mpich -n 2 parallel-mpich
    books_match "$ONLY_THE_PROGRAMS"
}

@test "a library of the program's that is named like MPI's keeps its files" {
    gcc -std=gnu2x -D_GNU_SOURCE -shared -fPIC -o libmpi_tools.so "$ROOT/tests/analyses/io/stdio.c"
    gcc -o tool -L. -lmpi_tools -Wl,-rpath,"$PWD"
    exact "$PWD/tool" streams_of_no_file
}

@test "LAMMPS: its log and its input are whole, and there is no finding" {
    says lmp -var steps 1 -screen none -in "$ROOT/bench/lennard-jones.lammps"
    view_shows io "row(path='*/log.lammps').bytes_written == $(wc -c <work/log.lammps)" 'len(rows) == 2' \
        "row(path='*.lammps', bytes_written=0).bytes_read == $(wc -c <"$ROOT/bench/lennard-jones.lammps")"
    io_findings_are
}

@test "many files: totals stay right, the heavy ones that come last are named, and little is kept" {
    FILES=60000 says habits many_files
    books_match 'len(rows) < 3000' 'row(path="*/work/part-[*].dat").files == ""'
    (($(stat -c %s results/profile.h5) < 500000))
    COLUMNS=200 rankprof report results --view io | grep /part-1.dat
}

@test "many files: the same in the smallest raw file" {
    in_spool 0:1 FILES=20000 RANKPROF_BUDGET=262144 habits many_files
    gather
    books_match
    rankprof report results >summary
    run -1 grep 'limit' summary
}

@test "many ranks: a file for each takes one name in the database, and all are told apart" {
    for rank in 3 {10..21}; do
        in_spool "$rank:100000" sh -c "echo $rank >run7-rank$rank.v2; echo >>common3"
    done
    gather
    view_shows io 'len(those(path="*.v2")) == 13' 'row(path="*/run7-rank17.v2").bytes_written == 3' 'row(path="*/common3").ranks == 13'
    view_shows 'io --rank 3' 'row(path="*/run7-rank*").path.endswith("/run7-rank3.v2")'
    (($(h5dump -d /subjects/name results/profile.h5 | grep -c 'rank[#*]*\.v') <= 3))
    COLUMNS=200 rankprof report results --view io | grep -E ' 1[0-3] .*/run7-rank\*\.v2$'
}

@test "a job that the site's default profiles keeps only the top folder of a path" {
    in_spool 0:1 RANKPROF_BY_DEFAULT=1 posix names
    run -1 grep -aF "/${PWD##*/}/work" spool/*
    gather
    view_shows io "row().path == '/$(pwd -P | cut -d/ -f2)/*'" 'row().bytes_written == 60'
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
    view_shows hotspots 'row(label="fprintf in buffer_lines").kind == "io"'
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
    view_shows findings 'row(finding="slow_io", evidence="*in checkpoint*/checkpoint.dat*").line == 62'
    io_findings_are slow_io
    view_shows io-sites 'row(line=58).path.endswith("/quick.dat")' 'row(line=58).calls == 500'
    view_shows 'functions --metric io_bytes_written' 'row(function="checkpoint").inclusive > 1e6'
}

@test "findings: a wait for a file's lock is slow I/O, and not blocked time with no cause" {
    profiled io sh -c 'exec 5>locked; flock 5; flock locked true & sleep 1.3; flock --unlock 5; wait'
    view_shows findings 'row(finding="slow_io", evidence="*flock*/locked*")' 'not those(finding="blocked")'
}

@test "--redact hides folders, also those that the program listed" {
    says posix names
    for view in io io-sites summary; do
        rankprof report results --view $view --format json --redact
    done >redacted
    run -1 grep -E 'work|sub"|/sub|bats' redacted
    view_shows 'io --redact' 'row(path="none").calls == 2' 'row(path="<folder>")' 'total("bytes_written") == 60'
}
