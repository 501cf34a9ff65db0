# What the collector's tests share. RANKPROF_SOAK repeats each comparison that many times. RANKPROF_ANALYSES
# lists profiles, between spaces, to try one by one in place of all analyses together.
# shellcheck shell=bash disable=SC2034
load ../helpers

SOURCES=$ROOT/tests/collector/programs
HAZARDS=$BUILD/tests/collector/hazards/hazards
COLLECTOR=$PREFIX/lib/rankprof/librankprof.so
read -ra ANALYSES <<<"${RANKPROF_ANALYSES-wallclock,counters,page-faults@20,mpi,io,memory,openmp}"
RATES=(200 10000 "${ANALYSES[@]}")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ulimit -c 0
}

# outcome FILE COMMAND...: keeps the output, the errors and the exit status.
outcome() {
    local file=$1 status=0
    shift
    timeout -s KILL 100 "$@" >"$file" 2>"$file.errors" </dev/null 3>&- || status=$?
    echo "status $status" | cat - "$file.errors" >>"$file"
}

# harmless STATUS COMMAND...: the command ends with that status, and does the same when it is profiled at
# each of RATES, which is a rate or a profile. The profiles are left in rate-200/ and so on.
harmless() {
    local status=$1 rate round profile
    shift
    for ((round = 0; round < ${RANKPROF_SOAK-1}; round++)); do
        rm -rf rate-*
        outcome plain "$@"
        cat plain
        grep -qx "status $status" plain
        # One at a time: on a crowded core, work in short bursts can miss every tick.
        for rate in "${RATES[@]}"; do
            [[ $rate == [0-9]* ]] && profile=rate=$rate || profile=$rate
            outcome "rate-$rate.out" "${LAUNCH[@]}" rankprof run --profile="$profile,quiet" -o "rate-$rate" "$@"
            diff plain "rate-$rate.out"
        done
    done
}

# profiles_show EXPRESSION...: each holds for the profile of every rate; see holds.py.
profiles_show() {
    local rate
    for rate in "${RATES[@]}"; do
        "$PYTHON" "$ROOT/tests/collector/holds.py" "rate-$rate" "$@"
    done
}

# hazard NAME [ARGUMENT...]: is harmless, and its marked work is in the profile, under the right root.
hazard() {
    harmless 0 "$HAZARDS" "$@"
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'share("<truncated>") < 0.05'
}

# compile COMPILER OUTPUT SOURCE [FLAG...]
compile() {
    "$1" -O2 -g -D_GNU_SOURCE -I"$ROOT" -o "$2" "$SOURCES/$3" "${@:4}"
}

# collect [NAME=VALUE...] COMMAND...: runs with the bare collector, which leaves spool/step.0.raw.
collect() {
    mkdir -p spool
    env RANKPROF_SPOOL="$PWD/spool" RANKPROF_TASK=step:0:1 LD_PRELOAD="$COLLECTOR" "$@"
}

# raw_shows EXPRESSION...: each holds for the figures that raw_summary prints.
raw_shows() {
    "$BUILD/tests/collector/raw_summary" spool/step.0.raw | "$PYTHON" "$ROOT/tests/collector/holds.py" - "$@"
}

need_perf_events() {
    perf stat -e task-clock:u true &>/dev/null || skip "perf events are not allowed here"
}
