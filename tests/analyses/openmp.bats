#!/usr/bin/env bats
# The openmp analysis. Programs print what they measured of themselves, and profiles are compared with that.
# shellcheck disable=SC2154 # `measured` sets the variables
load analyses

OWN=$ROOT/tests/analyses/openmp
PROBE=${COLLECTOR%.so}-openmp.so

# build COMPILER OUTPUT ARGUMENT...
build() {
    "$1" -O2 -g -D_GNU_SOURCE -I"$ROOT" -o "$2" "${@:3}"
}

setup_file() {
    export BIN=$BATS_FILE_TMPDIR LLVM=/usr/lib/llvm-14/lib
    cd "$BIN" || return
    build g++ locks "$OWN/locks.cpp" -std=gnu++23 &
    local program
    for program in regions constructs; do
        build gcc "$program.o" -c -fopenmp "$OWN/$program.c"
        gcc -o "$program-gomp" "$program.o" -fopenmp -lm
        gcc -o "$program-mixed" "$program.o" "$LLVM/libomp.so" -lm
        build clang-14 "$program-llvm" -fopenmp "$OWN/$program.c" -lm
    done
    wait $!
}

# measured PROGRAM [ARGUMENT...]: profiles it, and sets the variables that it prints.
measured() {
    profiled openmp "$BIN/$1" "${@:2}" >told
    cat told
    # shellcheck disable=SC1091 # the program wrote it
    source ./told
}

# same COMMAND...: it prints the same when it is profiled.
same() {
    "$@" >plain
    profiled openmp "$@" | diff plain -
}

line_of() { grep -n -F "$1" "$OWN/regions.c" | cut -d: -f1; }

# The time of a region that a program cannot see from inside it, when the machine is busy.
SLACK=0.02

@test "workers' paths are the first thread's, and a region's times are right whether threads spin or sleep" {
    for way in gomp:active gomp:passive llvm:active mixed:passive; do
        OMP_WAIT_POLICY=${way#*:} measured "regions-${way%:*}" uneven
        view_shows top-down 'row(function="main").inclusive >= row(function="uneven").inclusive' \
            'row(function="uneven").inclusive >= row(function="toil").inclusive > 0.1'
        view_shows 'functions --thread 1' 'row(function="uneven").inclusive >= row(function="toil").inclusive > 0.1'
        it='row(opened_by="uneven")'
        view_shows openmp "len(rows) == 2" "$it.line == $(line_of "uneven's")" "$it.instances == 5" \
            "$it.threads == 2" "within($it.elapsed, $elapsed, 0.05)" "within($it.work, $work, 0.05)" \
            "0.8 * $imbalance < $it.imbalance < 1.05 * $imbalance" \
            "within($it.barrier_wait, 2 * $elapsed - $work, 0.1)" \
            "within($it.work + $it.barrier_wait, 2 * $it.elapsed, 0.001)"
    done
    rankprof report results --view findings --format csv >found
    (($(grep -cE '^(omp_imbalance|uneven_threads),' found) <= 1))
}

@test "an imbalanced region is found, and the spinning at its end is the opener's" {
    OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite measured regions-gomp dozing
    view_shows hotspots 'rows[0].kind == "openmp"' 'rows[0].called_by == "dozing"'
    OMP_WAIT_POLICY=passive measured regions-gomp dozing
    view_shows findings "row(finding='omp_imbalance').line == $(line_of "dozing's")" \
        'within(row(finding="omp_imbalance").stake, 0.125, 0.4)'
}

@test "threads that are slow in turn are out of balance at each barrier" {
    for runtime in gomp llvm; do
        measured "regions-$runtime" in_turn
        view_shows openmp "0.75 * $imbalance < row(opened_by='in_turn').imbalance < 1.05 * $imbalance"
    done
}

@test "an even region has no finding" {
    measured regions-gomp even
    view_shows openmp "within(row(opened_by='even').work, $work, 0.1)" "row(opened_by='even').imbalance < 0.1 * $work"
    rankprof report results --view findings --format csv >found
    run -1 grep -E '^(omp_|lock_)' found
}

@test "serial time, through which idle workers are not under the region" {
    for runtime in gomp llvm; do
        OMP_WAIT_POLICY=active KMP_USE_YIELD=0 measured "regions-$runtime" serial
        life=$(rankprof report results --view summary --format json | "$PYTHON" -c \
            'import json, sys; print(json.load(sys.stdin)["elapsed"])')
        view_shows openmp "row(function='<serial>').elapsed > $serial" \
            "abs(row(function='<serial>').elapsed - ($life - $elapsed)) < $SLACK"
        view_shows 'functions --thread 1' \
            'total("inclusive", function="main") < 0.5 * total("exclusive") > 0.02'
        rankprof report results --view top-down | grep -F '<OpenMP waiting between regions>'
        done
    OMP_WAIT_POLICY=passive measured regions-gomp serial
    view_shows findings 'row(finding="omp_serial").stake > 0.05' 'not those(finding="serial")'
}

@test "tasks that run in a barrier are work, and lie under the opener" {
    for runtime in gomp llvm mixed; do
        measured "regions-$runtime" tasks
        view_shows openmp "within(row(opened_by='tasks').work, $work, 0.1)"
        view_shows top-down 'row(function="tasks").inclusive >= row(function="toil").inclusive > 0.1'
    done
}

@test "nested regions lie under one another, and their work counts once" {
    for runtime in gomp llvm; do
        measured "regions-$runtime" nested
        view_shows openmp 'row(opened_by="inner").instances == 2' 'row(opened_by="inner").threads == 2' \
            "within(total('work'), $work, 0.1)" "within(row(opened_by='nested').elapsed, $elapsed, 0.1)"
        view_shows top-down \
            'row(function="nested").inclusive >= row(function="inner").inclusive >= row(function="toil").inclusive'
    done
}

@test "a pause inside a region is in none of its times" {
    OMP_WAIT_POLICY=passive measured regions-gomp pausing
    it='row(opened_by="pausing")'
    view_shows openmp "0.02 <= $it.elapsed <= $elapsed" "$it.work + $it.barrier_wait <= 2 * $elapsed"
}

@test "a recursive region's elapsed time counts once" {
    measured regions-gomp recursive
    view_shows openmp 'row(opened_by="descend").instances == 5' "0.02 <= row(opened_by='descend').elapsed <= $elapsed"
}

@test "regions that threads have open at once take the rank's time once" {
    measured regions-gomp abreast
    view_shows openmp 'row(opened_by="open_one").elapsed >= 0.2'
    view_shows 'functions --metric omp_parallel' "0.1 <= total('exclusive') <= $elapsed"
}

@test "a child that is forked in a region adds nothing to it" {
    measured regions-gomp forks
    view_shows openmp "row(opened_by='forks').work <= row(opened_by='forks').elapsed <= $elapsed"
}

@test "waiting at a critical section" {
    for runtime in gomp llvm mixed; do
        measured "regions-$runtime" critical
        view_shows locks "within(total('wait_time', lock='omp critical'), $lock_wait, 0.1)" \
            'all(row.lock == "omp critical" and row.file.endswith("regions.c") for row in rows)'
        view_shows openmp "within(row(opened_by='critical').lock_wait, $lock_wait, 0.1)" \
            "within(row(opened_by='critical').work, $work, 0.1)"
    done
}

@test "waiting for OpenMP's locks, in C and Fortran" {
    for runtime in gomp llvm; do
        measured "regions-$runtime" locked
        view_shows locks "within(total('wait_time', lock='omp lock'), $lock_wait, 0.1)" 'total("waits") <= 8'
    done
    build gfortran "$BIN/sweep" -fopenmp "$OWN/sweep.f90"
    measured sweep
    ((turns == 10))
    view_shows locks '1 <= row(lock="omp lock", file="*sweep.f90").waits <= 5'
    view_shows openmp 'row(file="*sweep.f90").threads == 2'
}

@test "many small regions are counted exactly, and found" {
    OMP_WAIT_POLICY=passive measured regions-gomp tiny
    view_shows openmp "row(opened_by='tiny').instances == $instances"
    view_shows findings 'row(finding="omp_small_regions").stake > 0' 'not those(finding="omp_imbalance")'
}

@test "a region that is killed has its times, with those of a thread that sleeps" {
    OMP_WAIT_POLICY=passive run -137 profiled openmp "$BIN/regions-gomp" killed
    eval "$(grep '=' <<<"$output")"
    it='row(opened_by="killed")'
    view_shows openmp "$it.instances == 1" "0.75 * $elapsed < $it.elapsed <= $elapsed" \
        "0.75 * $work < $it.work < 1.05 * $work" "$it.barrier_wait > 0.7 * $work"
}

@test "a region that hangs until it is killed is not serial time" {
    OMP_WAIT_POLICY=active GOMP_SPINCOUNT=infinite run -137 profiled openmp "$BIN/regions-gomp" hung
    eval "$(grep '=' <<<"$output")"
    view_shows openmp "0.7 * $elapsed < row(opened_by='hung').elapsed <= $elapsed" \
        "row(function='<serial>').elapsed < 0.3 * $elapsed"
}

@test "every construct gives the same answers, and each region is seen" {
    for runtime in gomp llvm mixed; do
        # By itself, LLVM 14's runtime can hang on a cancellation.
        [[ $runtime == gomp ]] && cancel=true || cancel=false
        OMP_CANCELLATION=$cancel OMP_WAIT_POLICY=passive same "$BIN/constructs-$runtime"
        view_shows openmp 'len(those(opened_by="loop_*", instances=1, threads=3)) == 8' \
            'len(those(opened_by="share_*", instances=1, threads=3)) == 2' \
            'all(those(opened_by=name) for name in ("sections", "task_reduction", "task_kinds", "waits"))'
    done
}

@test "a process that is not measured passes every call on" {
    for runtime in gomp llvm; do
        OMP_WAIT_POLICY=passive "$BIN/constructs-$runtime" >plain
        OMP_WAIT_POLICY=passive LD_PRELOAD="$PROBE $COLLECTOR" "$BIN/constructs-$runtime" | diff plain -
    done
}

@test "the entry points of GCC 4.8 and before" {
    build gcc old "$OWN/old_gcc.c" -lgomp
    same ./old
    view_shows openmp 'row(function="plain_body").threads == 2' 'row(function="loop_body").threads == 2'
    view_shows functions 'row(function="main").inclusive >= row(function="toil").inclusive > 0.06'
}

@test "a stripped library's region and lock are not given to its caller" {
    build gcc stripped.so -shared -fPIC -fopenmp -s "$OWN/module.c"
    OMP_WAIT_POLICY=passive profiled openmp "$PYTHON" "$OWN/load.py" ./stripped.so
    view_shows openmp 'row(module="stripped.so").opened_by in ("", "run")'
    view_shows locks '{row.module for row in those(lock="omp*")} == {"stripped.so"}'
}

@test "runtimes that Python loads late: local, renamed, global and several at once" {
    # As a wheel's copy, it has a name of its own, of the same length so that no table moves.
    sed 's/libgomp\.so\.1/libgomp-a.so/' "$(gcc -print-file-name=libgomp.so.1)" >libgomp-a.so
    build gcc module.o -c -fPIC -fopenmp "$OWN/module.c"
    gcc -shared -o gomp.so module.o -lgomp
    gcc -shared -o wheel.so module.o ./libgomp-a.so -Wl,-rpath,"$PWD"
    build gcc early.so -shared -fPIC "$OWN/at_load.c" module.o -lgomp
    build clang-14 llvm.so -shared -fPIC -fopenmp "$OWN/module.c"
    export OMP_WAIT_POLICY=passive
    for libraries in './gomp.so ./wheel.so ./llvm.so' './wheel.so global:./gomp.so lazy:./llvm.so' \
        'lazy:./wheel.so ./early.so lazy:./gomp.so'; do
        read -ra words <<<"$libraries"
        run -0 profiled openmp "$PYTHON" "$OWN/load.py" "${words[@]}"
        [[ $output == "441 441 441 441 441 441" ]]
        view_shows openmp 'len(those(threads=2)) == 3' 'row(module="wheel.so").instances == 2'
        view_shows functions 'total("inclusive", function="ffi_call") >= 0.6 * total("inclusive", function="toil") > 0'
    done
}

@test "a library that was linked with libomp keeps to it beside a libgomp that came first" {
    build gcc module.o -c -fPIC -fopenmp "$OWN/module.c"
    gcc -shared -o gomp.so module.o -lgomp
    gcc -shared -o mixed.so module.o "$LLVM/libomp.so"
    build clang-14 llvm.so -shared -fPIC -fopenmp "$OWN/module.c"
    # shellcheck disable=SC2016 # the profiled shell expands it
    OMP_WAIT_POLICY=passive run -0 profiled openmp sh -c 'LD_PRELOAD="$LD_PRELOAD libgomp.so.1" exec "$@"' - \
        "$PYTHON" "$OWN/load.py" ./mixed.so ./llvm.so ./gomp.so
    [[ $output == "441 441 441 441 441 441" ]]
    view_shows openmp 'len(those(threads=2, instances=2)) == 3'
}

@test "other analyses' paths go on under the opener too" {
    OMP_WAIT_POLICY=passive profiled openmp,wallclock "$BIN/regions-gomp" dozing
    view_shows 'functions --thread 1 --metric wall_time' 'row(function="dozing").inclusive > 0.24'
}

@test "a tool that wraps omp_set_lock sees every call" {
    build gcc tool.so -shared -fPIC "$OWN/lock_tool.c"
    # shellcheck disable=SC2016 # the profiled shell expands it
    profiled openmp sh -c 'LD_PRELOAD="$LD_PRELOAD ./tool.so" exec "$0" locked' "$BIN/regions-gomp" | grep -x sets=8
    view_shows locks 'total("wait_time") > 0'
}

@test "an OMPT tool goes on working" {
    build clang-14 tool.so -shared -fPIC "$OWN/ompt_tool.c"
    OMP_TOOL_LIBRARIES=$PWD/tool.so measured regions-llvm nested
    ((tool_regions == 3))
    view_shows openmp 'total("instances") == 3'
}

@test "waiting for each kind of pthread lock goes to the program's own call, and a free lock is not counted" {
    measured locks kinds
    view_shows locks 'len(rows) == 5' 'all(row.waits == 1 and row.file.endswith("locks.cpp") for row in rows)' \
        "within(row(function='*take_mutex*', lock='mutex').wait_time, $mutex, 0.2)" \
        "within(row(function='*take_timed*', lock='mutex').wait_time, $timed, 0.2)" \
        "within(row(function='*take_to_read*', lock='read lock').wait_time, $read, 0.2)" \
        "within(row(function='*take_to_write*', lock='write lock').wait_time, $write, 0.2)" \
        "within(row(function='*take_spinlock*', lock='spin lock').wait_time, $spin, 0.2)"
    view_shows 'functions --metric lock_waits' 'row(function="main").inclusive == 5'
}

@test "robust, error-checking, recursive and timed locks return what they always do" {
    same "$BIN/locks" results
    grep -F 'pthread_mutex_lock(robust): 131' plain
    # A call that was refused did not wait.
    view_shows locks 'those(lock="mutex")' 'not those(lock="* lock")'
}

@test "contention for a mutex is found" {
    measured locks turns
    view_shows findings '"mutex in" in row(finding="lock_contention").evidence' \
        '"take_turns" in row(finding="lock_contention").evidence'
}

@test "ThreadSanitizer sees the calls that the program made" {
    build gcc inversion -fsanitize=thread "$OWN/inversion.c"
    run setarch -R ./inversion
    ((status == 66)) || skip "ThreadSanitizer does not work on this kernel"
    run -66 profiled openmp setarch -R ./inversion
    [[ $output == *lock-order-inversion* && $output == *"#1 take_both"* ]]
    rankprof report results | tr -s ' \n' ' ' | grep 'another tool wraps'
}

@test "the assembly passes any number of arguments on, also on aarch64" {
    build gcc native "$OWN/assembly.c"
    [[ $(./native) == "0 faults, 122" ]]
    build clang-22 arm --target=aarch64-linux-gnu -std=gnu23 "$OWN/assembly.c"
    [[ $(qemu-aarch64 -L /usr/aarch64-linux-gnu ./arm) == "0 faults, 122" ]]
}

@test "the probe imports only names that a program may not use for something else" {
    nm -D --undefined-only "$PROBE" | awk '{ sub(/@.*/, "", $NF); print $NF }' >imported
    grep -x dl_iterate_phdr imported
    run -1 grep -Ev '^(_|str|mem|dl|rankprof_)' imported
}

@test "regions that a full raw file had no room for are not said to be none" {
    profiled openmp env RANKPROF_TASK=small:0:1 RANKPROF_BUDGET=2048 "$BIN/regions-gomp" uneven
    grep '^OpenMP .*the raw file was full' results/report.txt
}
