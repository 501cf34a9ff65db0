#!/usr/bin/env bats
# shellcheck disable=SC2034 # collector.bash reads RATES and LAUNCH
load collector

TIMEFORMAT='%3U+%3S'

# timed COMMAND...: leaves in `used` an expression for the CPU time that the kernel charged.
timed() {
    { time "$@" >/dev/null; } 2>timing
    used="($(tail -1 timing))"
}

@test "killed at 300 random instants, a process leaves all but its last sample" {
    "$PYTHON" "$ROOT/tests/collector/kill_at_random.py" "$BUILD/tests/collector/raw_summary" "$COLLECTOR" \
        "$HAZARDS" ever_new_call_paths
}

@test "a missing, unwritable or removed spool changes nothing for the program" {
    touch file
    for spool in "$PWD/missing" "$PWD/file" /proc ""; do
        run -0 collect RANKPROF_SPOOL="$spool" "$HAZARDS" plain_work 20
        [[ $output == "done" ]]
    done
    # shellcheck disable=SC2016 # the profiled shell expands it
    run -0 collect sh -c 'rm -r spool; "$0" plain_work 20' "$HAZARDS"
    [[ $output == "done" ]]
}

# on_small_disk KILOBYTES COMMAND...
on_small_disk() {
    unshare --map-root-user --mount true || skip "no mount namespace can be made here"
    mkdir -p spool small
    # shellcheck disable=SC2016 # the inner shell expands it
    unshare --map-root-user --mount bash -ec 'mount -t tmpfs -o "size=$1k" none small; shift
        head -c 4096 /dev/zero >small/other; "$@"; cp --sparse=always small/*.raw spool' - "$1" \
        env RANKPROF_SPOOL="$PWD/small" RANKPROF_TASK=step:0:1 RANKPROF_RATE=10000 LD_PRELOAD="$COLLECTOR" "${@:2}"
}

@test "a spool that fills up raises no signal, and the time goes to <truncated>" {
    on_small_disk 24 "$HAZARDS" ever_new_call_paths
    raw_shows 'near(cpu_time, 0.4)' 'truncated > 0.2' 'troubles & 2'
}

@test "a spool that is full from the start raises no signal, and the file says so" {
    for kilobytes in 4 8; do
        on_small_disk $kilobytes "$HAZARDS" plain_work 20
        run -1 "$BUILD/tests/collector/raw_summary" spool/step.0.raw
        [[ $output == *"the spool was full"* ]]
    done
}

@test "a low ulimit -f raises no signal, and totals stay right" {
    (ulimit -f 0 && collect "$HAZARDS" plain_work 20 >/dev/null)
    (ulimit -f 9 && collect RANKPROF_RATE=10000 "$HAZARDS" ever_new_call_paths >/dev/null)
    raw_shows 'near(cpu_time, 0.4)' 'truncated > 0.2' 'troubles & 1'
}

@test "a low ulimit -v stops no program that has a megabyte to spare" {
    for ((least = 2048; ; least += 256)); do
        if (ulimit -v $least && "$HAZARDS" nothing &>/dev/null); then break; fi
    done
    for spare in 1024 2048 3072 4096 8192 65536; do
        rm -rf spool
        mkdir spool
        bash -c "ulimit -v $((least + spare)); RANKPROF_SPOOL=spool RANKPROF_TASK=step:0:1 \
            LD_PRELOAD='$COLLECTOR' exec '$HAZARDS' plain_work 50"
        raw_shows 'near(cpu_time, 0.05)'
    done
    raw_shows 'truncated == 0'
}

@test "under ulimit -v a program starts as many threads as ever" {
    (ulimit -v 180000 && collect "$HAZARDS" many_small_threads)
    raw_shows 'threads > 10' 'troubles & 8'
}

@test "a killed script keeps the time of the static programs that it waited for" {
    compile gcc marked marked.c -static
    # shellcheck disable=SC2016 # the profiled shell expands it
    run -137 collect bash -c './marked; ./marked; env true; kill -KILL $$'
    raw_shows 'near(unsampled, 0.4)' 'not finished'
}

@test "a child in another PID namespace does not make its parent's time count twice" {
    unshare --map-root-user --pid --fork true || skip "no PID namespace can be made here"
    collect "$HAZARDS" work_then_run unshare --map-root-user --pid --fork sh -c 'env true; env true'
    raw_shows 'near(cpu_time, 0.22)'
}

@test "quick_exit is an orderly end" {
    collect "$HAZARDS" quick_end
    raw_shows finished
}

@test "with no timer to be had, the time is <unsampled>" {
    (ulimit -i 0 && collect "$HAZARDS" plain_work)
    raw_shows 'near(unsampled, 0.2)' 'troubles & 8'
}

@test "at the memory budget the time goes to <truncated>, and totals stay right" {
    timed collect RANKPROF_BUDGET=32768 RANKPROF_RATE=10000 "$HAZARDS" ever_new_call_paths
    raw_shows "abs(cpu_time / $used - 1) < 0.03" 'truncated > 0.2' 'troubles & 1'
    raw_shows 'abs(timeline - (cpu_time - unsampled)) < 1e-5'
    (($(stat -c %s spool/step.0.raw) <= 32768))
}

@test "100,000 short threads leave a small file with their time in it" {
    timed collect "$HAZARDS" short_threads 100000 0 4
    raw_shows "abs(cpu_time / $used - 1) < 0.03" 'threads == 100001' 'slots <= 5'
    (($(du -k spool/step.0.raw | cut -f1) < 200))
}

@test "short processes, a third of them killed, leave a small file with their time in it" {
    count=$((RANKPROF_SOAK ? 100000 : 10000))
    timed collect "$HAZARDS" short_processes $count 0
    raw_shows "abs(cpu_time / $used - 1) < 0.03" "processes == $count + 1" 'slots == 2'
    (($(du -k spool/step.0.raw | cut -f1) < 200))
}

@test "threads and processes shorter than the period are sampled" {
    for case in "short_threads 500 1 1" "short_threads 250 4 250" "short_processes 250 2"; do
        read -ra words <<<"$case"
        RATES=(200)
        rm -rf rate-200
        rankprof run --profile=quiet -o rate-200 "$HAZARDS" "${words[@]}"
        profiles_show 'share("marked_work") > 0.25' 'total > 0.5'
    done
}

@test "short threads keep their share beside longer ones" {
    RATES=(200)
    rankprof run --profile=quiet -o rate-200 "$HAZARDS" short_and_longer_threads
    profiles_show '0.045 < inclusive("marked_work") / (inclusive("marked_work") + inclusive("longer_work")) < 0.15'
}

@test "the timeline and the busy cores add up to the sampled time" {
    collect "$HAZARDS" plain_work 500
    raw_shows 'abs(timeline - (cpu_time - unsampled)) < 1e-5' 'busy < 2 * cpu_time + 0.04' 'elapsed > 0.49'
}

@test "peak memory is the program's, not that of the process that forked it" {
    "$PYTHON" -c 'import os, sys; ballast = b"x" * 200_000_000; os.execvp("env", sys.argv[1:])' \
        env RANKPROF_SPOOL="$(mkdir spool && realpath spool)" RANKPROF_TASK=step:0:1 LD_PRELOAD="$COLLECTOR" \
        "$HAZARDS" plain_work 20
    raw_shows '1e6 < max_rss < 2e7'
}
