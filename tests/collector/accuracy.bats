#!/usr/bin/env bats
# Shares within 2 points of what programs time for themselves, and totals within 3% of getrusage.
load collector

accuracy() { "$PYTHON" "$ROOT/tests/collector/accuracy.py" "$@"; }

# phases KIND RATE SECONDS
phases() {
    # The inner shell times the program alone, and not the reduction.
    # shellcheck disable=SC2016
    rankprof run --profile="rate=$2,quiet" -o "rate-$2" bash -c 'TIMEFORMAT="%3U %3S"; time "$@" >timings' - \
        "$BUILD/tests/collector/programs/phases" "$1" "$3" 2>used
    accuracy phases "rate-$2" timings "$(awk '{ print $1 + $2 }' used)"
}

at_both_rates() {
    phases "$1" 200 "$2" &
    need_perf_events
    mkdir fast
    (cd fast && phases "$1" 10000 "$2")
    wait $!
}

@test "recursive phases" {
    at_both_rates recursive 2
}

@test "threaded phases" {
    at_both_rates threaded 3
}

@test "kernel time goes to the function that made the call or took the fault" {
    at_both_rates kernel 3
}

@test "the time of short bursts that ticks miss does not go to the code after them" {
    RATES=(200 10000)
    compile gcc naps naps.c
    for rate in "${RATES[@]}"; do
        rankprof run --profile="rate=$rate,quiet" -o "rate-$rate" ./naps
    done
    profiles_show '0.45 < inclusive("computing") < 0.8' 'near(total, 1.2)'
}

@test "rate=10000 is achieved" {
    need_perf_events
    collect RANKPROF_RATE=10000 "$HAZARDS" plain_work 500
    raw_shows '9000 < samples / cpu_time < 11000' 'troubles == 0'
}

@test "phases that are imbalanced over ranks" {
    need_perf_events
    compile mpicc.openmpi uneven uneven_ranks.c
    rankprof run --profile=rate=5000,quiet -o results mpirun.openmpi -n 2 ./uneven >timings
    accuracy ranks results timings
}

@test "LAMMPS on 2 ranks agrees with perf within 3 points, and 99.9% reaches the root" {
    ((EUID == 0)) || skip "perf must see the kernel for its shares to be comparable"
    need_perf_events
    # At equal rates, perf can fall into step with our samples and count those.
    perf record -q -N -e task-clock -F 1733 -o perf.data rankprof run --profile=rate=1500,quiet -o results \
        mpirun.openmpi -n 2 lmp -in "$ROOT/bench/lennard-jones.lammps" -var steps 600 -log none -screen none
    accuracy perf results perf.data lmp
}

@test "a rank is named after the program with the most time, however few its samples" {
    need_perf_events
    # shellcheck disable=SC2016 # the profiled shell expands it
    rankprof run --profile=quiet -o results sh -c 'RANKPROF_RATE=10000 "$0" plain_work 100; "$1" recursive 0.3' \
        "$HAZARDS" "$BUILD/tests/collector/programs/phases"
    rankprof report results | grep '^rankprof: phases,'
}
