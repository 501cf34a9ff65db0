#!/usr/bin/env bats
# The analyses as their user meets them: the names that can be typed, and reports that say each thing once.
load events/events

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    profiled 'WALLCLOCK@5000;PAPI_NONESUCH@4000001;[page-faults:u]@10,mpi,io,memory,counters' sleep 0.01
    mv results everything
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR/everything" results
}

functions_by() {
    rankprof report results --view functions --format csv --metric "$1"
}

@test "--metric takes a timer or an event as the profile spelt it" {
    cmp <(functions_by WALLCLOCK@5000) <(functions_by wall_time)
    cmp <(functions_by realtime) <(functions_by wall_time)
    cmp <(functions_by CPUTIME@f200) <(functions_by cpu_time)
    need_event page-faults
    functions_by page-faults:u >expected
    for typed in '[page-faults:u]@10' '[PAGE-FAULTS:u]' page-faults:u@10; do
        functions_by "$typed" | cmp - expected
    done
}

@test "--metric says why an event is missing, and lists wall_time and the events among many metrics" {
    run -1 functions_by papi_nonesuch@4000001
    [[ $output == *"papi_nonesuch was not sampled, since "* ]]
    run -1 functions_by PAPI_NONE
    [[ $output == *"unknown metric"*"cpu_time, wall_time"* ]]
    need_event page-faults
    [[ $output == *page-faults:u* ]]
}

@test "--help names every view and every analysis" {
    run -2 rankprof report results --view x
    local views=${lines[0]#*there are: } name
    [[ $views == *mpi-peers* ]]
    for name in ${views//,/}; do
        rankprof report --help | sed -n '/^Views/,/^What/p' | grep -qw -- "$name"
    done
    for name in wallclock mpi io memory openmp counters EVENT@PERIOD; do
        rankprof run --help | grep -qw "$name"
    done
}

@test "what counters lacks is one note, in the summary and its own view alone" {
    ! rankprof events cycles || skip "this node has hardware counters"
    [[ $(notes | grep -c '^not counted') == 1 ]]
    rankprof report results | xargs -d '\n' | tr -s ' ' | grep 'not counted, since .* instructions' | grep -v 'So there is no'
    rankprof report results --view counters | xargs -d '\n' | grep 'not counted, since .*So there is no ipc'
    run -0 rankprof report results --view io
    [[ $output == *Quality* && $output != *"not counted"* ]]
    run -0 rankprof diff results results
    [[ $output != *"not counted"* ]]
}

# told_once CAUSE WORDS: on a crowded machine the two stakes can be far apart, and then both findings stand.
told_once() {
    local wait='row(finding="collective_wait")' cause="those(finding='$1')"
    view_shows findings "'MPI_Barrier in main' in $wait.evidence" \
        "not 0.4 <= ${cause}[0].stake / $wait.stake <= 2.5 if $cause else '$2' in $wait.evidence"
}

@test "waiting for a rank, and what keeps that rank, are one finding" {
    mpicc.openmpi -g -o late "$ROOT/tests/analyses/reports/late.c"
    profiled mpi,rate=1000 mpirun.openmpi -n 2 --mca mpi_yield_when_idle 1 ./late work
    told_once imbalance 'excess is in work (late.c:'
    profiled mpi,wallclock,rate=1000 mpirun.openmpi -n 2 --mca mpi_yield_when_idle 1 ./late sleep
    told_once stalled_rank 'nanosleep in main (late.c:'
}

@test "the summary names no place for a moment's waiting for locks" {
    gcc -std=gnu23 -pthread -o brief_wait "$ROOT/tests/analyses/reports/brief_wait.c"
    profiled openmp ./brief_wait
    rankprof report results | grep '^OpenMP .*little waiting for locks'
}

@test "an event of perf's with no period is told to take one" {
    for name in page-faults LLC-load-misses task-clock cycles instructions; do
        run -2 rankprof run --profile="$name" true
        [[ $output == *"give it a period, as in $name@f200" ]]
    done
}
