#!/usr/bin/env bats
# Each finding that needs no scheduler, from a program that has the fault and from its healthy twin.
load helpers

setup_file() {
    compile alone alone cc
    compile alone-O0 alone cc -O0
    compile alone-g0 alone cc -g0
    compile threads threads cc -fopenmp
    compile ranks ranks mpicc.openmpi
    profile "$BATS_FILE_TMPDIR/healthy" alone
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    HEALTHY=$BATS_FILE_TMPDIR/healthy
    export OMP_NUM_THREADS=2
}

needs_two_cores() { (($(nproc) >= 2)) || skip "it needs two cores"; }
first_cpu() { awk -F'[:,-]' '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status; }
on_two_ranks() { profile "$1" mpirun.openmpi --bind-to none -n 2 ranks "$1"; }

@test "a healthy program has no finding, and its verdict names its hotspot" {
    finds "$HEALTHY"
    python "$HEALTHY" <<'END'
import sys
answer = summary(sys.argv[1])
assert answer["findings"] or "No major loss found; the top hotspot is leaf" in answer["verdict"], answer
assert "blocked" not in [finding["finding"] for finding in answer["findings"]], answer
END
}

@test "io: many small writes, but not formatting into memory" {
    profile io alone io
    finds io io -- "pwrite in write_bytes (alone.c:"
    profile format alone format
    finds format
    python <<'END'
top = rows("format", "hotspots")[0]
assert "snprintf" in top["function"] and top["called_by"] == "format_numbers" and top["share"] > 0.8, top
END
}

@test "io: a Fortran program that writes an array as text" {
    compile table table gfortran
    profile text table
    finds text io -- "in table (table.f90:6)"
    [[ $(rankprof report text --view hotspots --top 1 --format gcc) != *+0x* ]]
}

@test "io: C++ streams into a file, but not into memory" {
    compile streams streams c++ -std=gnu++23
    profile file streams numbers.txt
    finds file io -- print_numbers
    profile memory streams
    finds memory
}

@test "io: MPI's file calls, beside which its start-up is no finding" {
    profile writing mpirun.openmpi -n 1 ranks writing
    finds writing io -- "MPI_File_write_at in write_together"
}

@test "kernel: page faults" {
    profile faults alone faults
    finds faults kernel -- fault_pages
}

@test "unoptimised: a build with -O0" {
    profile slow alone-O0
    finds slow unoptimised -- "leaf (alone.c:" -O2
}

@test "no_debug_info: a build without -g" {
    profile bare alone-g0
    finds bare no_debug_info -- "alone-g0 has no debug information" "with -g"
}

@test "blocked: a program that sleeps, however often it was preempted while awake" {
    profile asleep alone sleep
    python <<<'change("asleep/profile.h5", "ranks/preemptions", lambda _: 200)'
    finds asleep blocked
}

@test "silence: a program that hangs until it is killed, but not one that is killed at work" {
    # shellcheck disable=SC2016 # the profiled shell expands it
    rankprof run --profile=quiet -o hung sh -c 'alone; echo $$ >pid; exec sleep 60' 3>&- &
    eventually test -s pid
    sleep 4.2
    kill -KILL "$(<pid)"
    wait $! || true
    finds hung silence -- "before the job was ended" deadlock
    python <<<'answer = summary("hung"); assert answer["efficiency"] is answer["parallel_efficiency"] is None, answer'
    # shellcheck disable=SC2016
    run -137 profile busy sh -c 'alone; kill -KILL $$'
    finds busy
}

@test "crowded: not with a core to itself" {
    profile alone taskset -c "$(first_cpu)" alone long
    python <<<'answer = summary("alone"); print(answer["elapsed"] - answer["cpu_time"] < 0.5)' | grep -q True ||
        skip "the machine is busy"
    python <<<'assert not rows("alone", "findings"), report("alone")'
}

@test "crowded: other processes on its core" {
    local hogs=() cpu
    cpu=$(first_cpu)
    for _ in 1 2 3 4; do
        timeout 60 taskset -c "$cpu" sh -c 'while :; do :; done' 3>&- &
        hogs+=($!)
    done
    profile pushed taskset -c "$cpu" alone
    kill "${hogs[@]}"
    finds pushed crowded -- preempted
}

@test "shared_core: two threads bound to one core, but not with a core each" {
    needs_two_cores
    profile bound taskset -c "$(first_cpu)" threads
    finds bound shared_core -- "2 busy threads of rank 0 share 1 core"
    profile free threads
    finds free
}

@test "serial: a phase before the parallel region, whether the others spin or sleep" {
    needs_two_cores
    for policy in active passive; do
        OMP_WAIT_POLICY=$policy profile $policy threads serial
        finds $policy serial -- "prepare (threads.c:"
    done
}

@test "serial: not threads with different jobs that a busy machine ran one at a time" {
    needs_two_cores
    compile roles roles cc -pthread
    profile apart roles
    python <<'END'
change("apart/profile.h5", "busy/cores", lambda _: 1)
END
    finds apart
}

@test "uneven_threads: one thread has more to do while the other sleeps" {
    needs_two_cores
    OMP_WAIT_POLICY=passive profile uneven threads uneven
    finds uneven uneven_threads -- "thread 0 of rank 0" "solve (threads.c:"
    python <<'END'
finding, = (each for each in rows("uneven", "findings") if each["finding"] == "uneven_threads")
assert near(finding["stake"], 0.175, 0.05), finding
top = rows("uneven", "imbalance", "--over", "threads")[0]
assert (top["function"], top["exclusive_max_thread"]) == ("solve", 0), top
# The worker's share of the region is shown with the first thread's.
assert [name for _, name in tree_lines("uneven")].count("solve") == 1
assert tree_lines("uneven")[:2] == [(0, "main"), (1, "GOMP_parallel")]
END
}

@test "openmp: threads spin for a lock" {
    needs_two_cores
    OMP_WAIT_POLICY=active profile locked threads locked
    finds locked openmp -- "OpenMP waiting"
}

@test "imbalance: one rank has more to do, and the waiting is charged to the MPI call and its caller" {
    needs_two_cores
    on_two_ranks uneven
    python <<'END'
answer = summary("uneven")
finding, = (each for each in answer["findings"] if each["finding"] == "imbalance")
assert "rank 1 has the most work" in finding["title"] and "refine (ranks.c:" in finding["evidence"], finding
assert near(finding["stake"], 0.35, 0.06) and near(answer["load_balance"], 0.95 / 1.3, 0.04), answer
useful = [rank["useful_time"] for rank in rows("uneven", "ranks")]
assert near(answer["communication_efficiency"], max(useful) / answer["elapsed"], 1e-6)
assert near(answer["parallel_efficiency"], sum(useful) / 2 / answer["elapsed"], 1e-6)
assert near(sum(answer[f"{part}_share"] for part in "compute mpi io openmp unsampled idle".split()), 1, 1e-3)
wait = next(spot for spot in answer["hotspots"] if spot["kind"] == "mpi")
assert (wait["label"], wait["amount_max_rank"]) == ("MPI_Barrier in wait_for_all", 0), wait
assert rows("uneven", "imbalance")[0]["function"] == "refine"

one = summary("uneven", "--rank", "1")
assert one["load_balance"] is one["communication_efficiency"] is one["parallel_efficiency"] is None, one
END
}

@test "mpi: balanced ranks that mostly send messages, but not ones that compute" {
    needs_two_cores
    on_two_ranks chatty
    finds chatty mpi -- "MPI_Sendrecv in chatter (ranks.c:"
    on_two_ranks even
    finds even
}

@test "stalled_rank: the rank that sleeps is blamed, and not the MPI call that waits for it" {
    needs_two_cores
    on_two_ranks stalled
    python <<'END'
# A busy machine stretches the run until the stall is a small part of it.
change("stalled/profile.h5", "ranks/start", lambda _: 10**18)
change("stalled/profile.h5", "ranks/end", lambda _: 10**18 + 18 * 10**8)
END
    finds stalled stalled_rank -- "Rank 0 is off the CPU" "MPI_Iprobe in stall (ranks.c:"
}

@test "site: the site's own findings are shown when their figure is beyond the threshold" {
    install -m 644 /dev/stdin site.conf <<'END'
finding "short" { metric = "cpu_time"  below = 60  text = "Bundle short jobs." }
finding "large" { metric = "max_rss"  above = 1e12  text = "Use the large nodes." }
finding "unknown" { metric = "memory_share"  below = 0.5  text = "Ask for less memory." }
END
    export RANKPROF_CONFIG=$PWD/site.conf
    finds "$HEALTHY" site -- "Bundle short jobs." "cpu_time is"
    run -0 --separate-stderr rankprof run -o again alone
    # shellcheck disable=SC2154 # set by bats
    contains "$stderr" "Bundle short jobs."
    [[ $stderr != *"large nodes"* && $stderr != *"less memory"* ]]
}

@test "a run too short to judge says so" {
    profile brief true
    finds brief
    contains "$(rankprof report brief)" "Too little CPU time to judge"
}

@test "CPU time that was not sampled is neither too little nor idle" {
    python <<'END'
import spools
sample = spools.Sample(0, 10**9, [(spools.UNSAMPLED, 0)])
spools.stage("merge", "unseen.h5", spools.fold("n0", [spools.rank(0, [sample], [spools.module("/bin/sh")], busy=[])]))
assert summary("unseen.h5")["verdict"].startswith("Too little was seen"), summary("unseen.h5")
assert [(row["cores"], row["time"]) for row in rows("unseen.h5", "cores")] == [(0, 0), (None, 1)]
assert {row["busy_cores"] for row in rows("unseen.h5", "timeline")} == {None}
END
}

@test "a rank that becomes a static program is not said to have crashed" {
    compile static alone cc -static
    profile hidden sh -c 'exec static'
    contains "$(COLUMNS=200 rankprof report hidden | tr -s ' \n' ' ')" "became a static or setuid program"
}
