#!/usr/bin/env bats
# Findings and reports that need what only a scheduler knows.
# shellcheck disable=SC2016
load ../slurm/cluster
load helpers

setup_file() {
    start_cluster "SelectTypeParameters=CR_Core_Memory" "NodeName=n[1-2] NodeAddr=10.0.0.[1-2] CPUs=2 RealMemory=1000"
    has_cluster || return 0
    compile alone alone cc
    install "$BATS_FILE_TMPDIR/alone" "$CLUSTER/prefix/bin"
}

@test "idle_cores: cores that were asked for, but not those that whole nodes added, nor beside a GPU" {
    alice srun -n1 -c2 --mem=500 --profile=quiet,out=wasteful alone
    finds wasteful idle_cores -- "1 of the 2 cores that the job asked for stayed idle"
    alice srun -n1 --mem=500 --profile=quiet,out=modest alone
    finds modest

    python <<'END'
assert summary("wasteful")["efficiency"] < 0.52
change("wasteful/profile.h5", "job/gpus", lambda _: 1)
answer = summary("wasteful")
assert not answer["findings"] and answer["efficiency"] is None, answer
assert "device time is not measured" in report("wasteful")
END
}

@test "memory: near the job's limit, but not well below it" {
    alice srun -n1 --mem=100 --profile=quiet,out=tight alone hoard
    finds tight memory -- "of the 100 MiB allowed"
    alice srun -n1 --mem=500 --profile=quiet,out=roomy alone hoard
    finds roomy
}

@test "slow_node: every rank of one node takes longer, but not one rank alone" {
    alice srun -N2 -n4 --mem=500 --profile=quiet,out=node sh -c 'exec alone $([ $SLURMD_NODENAME = n2 ] && echo long)'
    finds node slow_node imbalance -- "Node n2 is slow" "ranks 2-3 have the most work"
    alice srun -N2 -n4 --mem=500 --profile=quiet,out=rank sh -c 'exec alone $([ $SLURM_PROCID = 3 ] && echo long)'
    finds rank imbalance -- "rank 3 has the most work"

    python <<'END'
assert [(row["host"], row["ranks"]) for row in rows("node", "nodes")] == [("n1", 2), ("n2", 2)]
assert [row["rank"] for row in rows("node", "ranks", "--node", "n[2-3]")] == [2, 3]
END
}

@test "a job is found by its id, and with some ranks measured it has no efficiencies" {
    batch -N2 -n4 --mem=500 --profile=rank=3 --wrap 'srun alone'
    run -0 alice rankprof report "$JOB"
    contains "$output" "only rank 3 of 4 was measured" leaf
    [[ $output != *Efficiency* ]]
}

@test "an array's report has its outliers first" {
    batch --array=1-4 --mem=500 --profile=hotspots \
        --wrap 'case $SLURM_ARRAY_TASK_ID in 3) exec alone hoard ;; *) exec alone ;; esac'
    contains "$(head -n 3 "rankprof-$JOB/report.txt")" "4 elements" "x the median"
    echo "not a profile" >"rankprof-$JOB/2/profile.h5"
    python "rankprof-$JOB" <<'END'
import sys
first, second, *rest = json.loads(report(sys.argv[1], "--format", "json"))
assert first["element"] == "2" and "not a rankprof profile" in first["outlier"], first
assert second["element"] == "3" and second["outlier"] and second["max_rss"] > 90 << 20, second
assert [row["hotspot"] for row in rest] == ["leaf", "leaf"], rest
assert "rankprof-" not in report(sys.argv[1], "--redact", "--format", "json")
END
    run -1 rankprof report "rankprof-$JOB" --view functions
    contains "$output" "is a job array" "name one element"
}

@test "a huge array's report keeps to the epilogue's deadline, and opens no profile twice" {
    profile one true
    policy "epilogue_deadline = 5s"
    submit --hold --array=0 --mem=500 --profile=hotspots --wrap true
    python "rankprof-$JOB" <<<'import sys; make_array(sys.argv[1], "one/profile.h5", 4000)'
    alice touch mine
    chown -R --reference=mine "rankprof-$JOB"
    root_on login scontrol release "$JOB"
    drain_queue
    contains "$(tail -n 1 "rankprof-$JOB/report.txt")" "no time to read"
    [[ $(<"slurm-${JOB}_0.out") != *"rankprof reduce"* ]]

    rm -r "rankprof-$JOB"/[1-9]*
    python "rankprof-$JOB" <<'END'
import sys
def outlier():
    return json.loads(report(sys.argv[1], "--format", "json"))[0]["outlier"]
path = sys.argv[1] + "/0/profile.h5"
before = os.stat(path)
with open(path, "r+b") as file:
    file.write(b"damaged!")
assert "not a rankprof profile" in outlier()
os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
assert outlier() is None
END
}
