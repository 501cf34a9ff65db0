#!/usr/bin/env bats
# The site's policy, as it acts through Slurm.
# shellcheck disable=SC2016,SC2154
load cluster

ARCHIVE='archive = "/home/archive"'
SHOWS_COLLECTOR='echo "${LD_PRELOAD:+measured} $SLURM_CPUS_ON_NODE"'
PARANOID=/proc/sys/kernel/perf_event_paranoid

setup_file() {
    mkdir -p "$CLUSTER/etc"
    # Each node gets a stand-in for the kernel's setting, which is the whole machine's.
    echo "echo 3 >/run/paranoid && mount --bind /run/paranoid $PARANOID" >"$CLUSTER/etc/node.sh"
    start_cluster "PartitionName=debug Nodes=ALL"
}

records() { find "$CLUSTER/home/archive" -name profile.h5 -printf '%h\n'; }
forget_records() { rm -rf "$CLUSTER/home/archive"; }

@test "rules refuse by user, group, account and partition, with the site's reason" {
    policy 'rule "u" { users = {bob} allow = false reason = "Ask the help desk" }' \
        'rule "g" { groups = {support} max_rate = 50 }' \
        'rule "a" { accounts = {guests} analyses = {summary} }' \
        'rule "p" { partitions = {debug} allow = false }'
    run ! bob srun -D /tmp --profile=hotspots true
    contains "$output" "rule 'u'" "Ask the help desk"
    run ! carol sbatch -D /tmp --profile=rate=100 --wrap true
    contains "$output" "rule 'g'" "at most rate=50"
    run ! alice sbatch -A guests --profile=hotspots --wrap true
    contains "$output" "rule 'a'" "'hotspots'"
    run ! alice salloc -p debug --profile=hotspots true
    contains "$output" "rule 'p'"
    bob srun -D /tmp true
}

@test "the node applies the rules too, whatever the client knew and the environment says" {
    policy 'max_rate = 50' 'rule "p" { partitions = {main} accounts = {guests} allow = false }'
    run ! alice srun -A guests --profile=hotspots touch started
    contains "$output" "rule 'p'"
    [[ ! -e started ]]
    # This passes for the job's own profile, so the step runs on, but unmeasured.
    run -0 alice salloc --exclusive env SLURM_SPANK_RANKPROF=rate=5000 RANKPROF_CONFIG=/dev/null srun sh -c 'echo "[$LD_PRELOAD]"'
    contains "$output" "at most rate=50" "[]"
    [[ -z $(ls -A) ]]
    alice env RANKPROF_RATE=5000 RANKPROF_CONFIG=/dev/null srun --profile=out=results work
    same "$(digest results ranks/rate)" 50
}

@test "shared does without whole nodes only where the policy allows it" {
    run ! alice srun --profile=shared true
    contains "$output" "does not allow this job 'shared'"
    policy "whole_nodes = false"
    run -0 --separate-stderr alice srun --profile=shared sh -c "$SHOWS_COLLECTOR"
    same "$output" "measured 1"
    same "$(digest rankprof-* nodes/shared)" 1
}

@test "the site's presets and the user's own reach the nodes" {
    policy 'preset "second" { profile = "hotspots,rank=1" }'
    alice sh -c 'mkdir -p ~/.config/rankprof; echo "preset mine { profile = \"second,rate=77\" }" >~/.config/rankprof/presets.conf'
    alice srun -n2 --profile=mine work
    has_steps rankprof-* "0 work: 1@n1"
    same "$(digest rankprof-* ranks/rate)" 77
}

@test "an array above the cap is refused whole nodes" {
    run ! alice sbatch --array=0-32 --profile=hotspots --wrap true
    contains "$output" "at most 32 elements, and this one has 33"
    submit --hold --array=0-63:2%4 --profile=hotspots --wrap true
    policy "max_array = 2"
    run ! alice sbatch --profile=hotspots <<<$'#!/bin/sh\n#SBATCH -a 1,5-6\ntrue'
    contains "$output" "this one has 3"
}

@test "a default profile leaves one record in the archive, and nothing in the job's folder or output" {
    forget_records
    policy "$ARCHIVE" 'default = "hotspots,io"'
    batch -N2 --wrap "$SHOWS_COLLECTOR; srun work a-secret-argument"
    same "$(ls -A)" "slurm-$JOB.out"
    same "$(<"slurm-$JOB.out")" "measured 1"
    same "$(ls -A "$(records)")" profile.h5
    same "$(digest "$(records)")" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
    same "$(digest "$(records)" job/command)$(digest "$(records)" sources/text)" ""
    run -0 alice rankprof report "$JOB" --step batch --view io --format csv
    contains "$output" "/*,"
    [[ $output != *slurm-* ]]
    run -0 alice rankprof report "$JOB"
    contains "$output" work_of_rank_1 shared
    run -0 alice rankprof jobs --format csv
    grep "^$JOB,.*work" <<<"$output"
    run ! bob rankprof report "$JOB"
    run -0 bob rankprof jobs --format csv
    [[ $output != *work* ]]
}

@test "a default follows its rule, its fraction, its shortest run time and its programs to leave alone" {
    forget_records
    policy "$ARCHIVE" 'default = "summary"' 'default_fraction = 0' 'rule "p" { partitions = {debug} default_fraction = 1 }' \
        'min_run_time = 1h'
    same "$(alice srun sh -c "$SHOWS_COLLECTOR")" " 1"
    same "$(alice srun -p debug sh -c "$SHOWS_COLLECTOR" 2>&1)" "measured 1"
    eventually spool_is_empty
    [[ -z $(records) ]]

    policy "$ARCHIVE" 'default = "hotspots"' 'skip_programs = {"work-*"}'
    batch --wrap 'srun work-mpich; srun work'
    same "$(digest "$(records)")" "batch dash: 0@n1" "1 work: 0@n1"
}

@test "users can turn a default off, unless the policy forbids it" {
    policy "$ARCHIVE" 'default = "summary"'
    same "$(alice srun --profile=off sh -c "$SHOWS_COLLECTOR")" " 1"
    policy "$ARCHIVE" 'default = "summary"' 'users_may_turn_off = false'
    run -0 alice srun --profile=off sh -c "$SHOWS_COLLECTOR"
    contains "$output" "does not turn off" "measured 1"
}

@test "a default that cannot work never refuses or disturbs a job" {
    policy 'archive = "/proc/archive"' 'spool = "/proc/spool"' 'default = "summary"'
    same "$(alice srun echo hello 2>&1)" hello
}

@test "enabled = false acts at once, also on the next step of a running job, and loses nothing" {
    submit --profile=hotspots --wrap 'srun work wait; srun work'
    ready 1
    policy "enabled = false"
    run -0 alice srun -w n2 --profile=hotspots sh -c "$SHOWS_COLLECTOR"
    contains "$output" "profiling is turned off" $'\n 1'
    touch go
    drain_queue
    job_is "$JOB" COMPLETED
    has_steps rankprof-* "batch dash: 0@n1" "0 work: 0@n1"
}

@test "slurm_profile_option = false leaves --profile to Slurm, and --rankprof works" {
    policy "slurm_profile_option = false"
    run ! alice srun --profile=hotspots true
    [[ $output != *rankprof* ]]
    alice srun --rankprof=hotspots work
    has_steps rankprof-* "0 work: 0@n1"
}

@test "a policy that does not parse, or that others can write, refuses only the jobs that ask" {
    policy "enabled = true" "spool_limt = 1G"
    run ! alice srun --profile=hotspots true
    contains "$output" "rankprof.conf:2" spool_limt
    same "$(alice srun echo runs 2>&1)" runs
    policy "enabled = true"
    chmod 666 "$POLICY"
    run ! alice sbatch --profile=hotspots --wrap true
    contains "$output" "rankprof.conf" write
    same "$(alice srun echo runs 2>&1)" runs
}

@test "a policy that breaks, or turns against a running job, leaves its later steps unmeasured and running" {
    for edit in "spool_limt = 1G" 'rule "u" { users = {alice} allow = false }'; do
        rm -f "$POLICY" go ready.0
        submit -w n1 --profile=hotspots --wrap 'srun work wait && srun echo goes on'
        ready 1
        policy "$edit"
        touch go
        drain_queue
        job_is "$JOB" COMPLETED
        contains "$(<"slurm-$JOB.out")" "goes on" unmeasured
        has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1"
    done
}

@test "results go where the site says, its readers alone can read them, and its findings and command apply" {
    chmod 755 .
    policy 'results = "~/kept/%x"' 'readers = {support}' "report_command = {/bin/sh, -c, 'id -un >\"\$0.seen\"; ls \"\$0\" >>\"\$0.seen\"'}" \
        'finding "any" { metric = cpu_time above = 0 text = "Talk to the support team" }'
    batch -N2 -J name --profile=hotspots --wrap 'srun work'
    local results=/home/alice/kept/name/rankprof-$JOB
    has_steps "$CLUSTER$results" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
    same "$(<"$CLUSTER$results.seen")" alice profile.h5 report.html report.txt
    contains "$(<"slurm-$JOB.out")" "Talk to the support team"
    alice rankprof report "$JOB"
    carol rankprof report "$results"
    run ! bob rankprof report "$results"
    contains "$output" "Permission denied"
}

@test "a site command that hangs is ended at the deadline, after the results are complete" {
    policy 'report_command = {/bin/sh, -c, "sleep 600"}' 'epilogue_deadline = 4s'
    batch --profile=hotspots --wrap work
    is_finished "rankprof-$JOB"
    run ! root_on n1 pgrep sleep
    [[ $(<"slurm-$JOB.out") != *"rankprof reduce"* ]]
}

@test "the spool's cap holds, and the report says which steps it cost" {
    policy "spool_limit = 1M"
    batch -n4 --profile=hotspots --wrap 'srun true; head -c 480k /dev/zero >$RANKPROF_SPOOL/long-run
        srun echo runs; du -sk $RANKPROF_SPOOL >used'
    (($(grep -cx runs "slurm-$JOB.out") == 4 && $(cut -f1 used) <= 1024))
    contains "$(<"rankprof-$JOB/report.txt")" spool_limit
    contains "$(digest "rankprof-$JOB")" "0 true: 0@n1 1@n1 2@n1 3@n1"
}

@test "data that cannot be published is kept until it expires" {
    alice mkdir locked
    submit -w n1 --hold --profile=out=locked/results --wrap work
    chmod 555 locked
    alice scontrol release "$JOB"
    drain_queue
    bob srun -D / -w n1 true
    drain_queue
    find "$(spooled)" -name '*.raw' | grep .
    policy "spool_expiry = 1s"
    sleep 2
    bob srun -D / -w n1 true
    eventually spool_is_empty
}

paranoid_is() { [[ $(root_on n1 cat "$PARANOID") == "$1" ]]; }

@test "perf events are opened only if the policy says so and the node is whole, and closed again" {
    same "$(alice srun -w n1 --profile=quiet cat "$PARANOID")" 3
    policy "open_perf_events = true" "whole_nodes = false"
    same "$(alice srun -w n1 --profile=shared,quiet cat "$PARANOID")" 3
    submit -w n1 --profile=hotspots --wrap 'work wait'
    ready 1
    paranoid_is 0
    # Not even a policy that has broken meanwhile keeps them open.
    policy "nonsense"
    alice scancel --signal=KILL --full "$JOB"
    drain_queue
    paranoid_is 3
}

@test "each node plans events as the user, with the site's sets and its max_rate" {
    policy 'max_rate = 50' 'counters "ours" { include = software  events = context-switches }'
    run ! alice srun --profile=counters=our true
    contains "$output" "did you mean 'ours'?"
    alice srun -N2 --profile='counters=ours;task-clock@1;quiet' work
    alice rankprof report "$HERE/$(echo rankprof-*)" --view counter-ranks --format csv | cut -d, -f1,2,5 | grep '^1,n2,[1-9]'
    notes=$(tr -s ' \n' ' ' <rankprof-*/report.txt)
    contains "$notes" "task-clock came too often"
    # Root could have counted it.
    (($(<"$PARANOID") < 2)) || contains "$notes" "and it is 3: context-switches"
}

@test "perf events are closed before the next job starts, if the epilogue did not run" {
    policy "open_perf_events = true"
    submit -w n1 --profile=hotspots --wrap 'work wait'
    ready 1
    mv "$CLUSTER/prefix/bin/rankprof" .
    touch go
    drain_queue
    mv rankprof "$CLUSTER/prefix/bin"
    paranoid_is 0
    same "$(bob srun -D / -w n1 --exclusive cat "$PARANOID")" 3
    # That job's epilogue also finishes the one before it.
    eventually is_finished "rankprof-$JOB"
}
