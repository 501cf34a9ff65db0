#!/usr/bin/env bats
# However a job ends and whatever fails around it, nothing is lost and no node is drained.
# shellcheck disable=SC2016,SC2154
load cluster

# A node's root has no more right to users' files than it has on a file server that squashes it.
SQUASHED=(setpriv --bounding-set '-dac_override,-dac_read_search')

setup_file() {
    mkdir -p "$CLUSTER"/{etc,home/small}
    echo 'mount -t tmpfs -o size=2m,mode=1777 tmpfs "$dir/home/small"' >"$CLUSTER/etc/login.sh"
    echo "launcher=(${SQUASHED[*]})" >"$CLUSTER/etc/node.sh"
    NODES=3 start_cluster "PartitionName=main Nodes=n[1-2] Default=YES" "PartitionName=side Nodes=n3"
    has_cluster || return 0
    # Slurm looks at time limits every 30 s, so this job runs beside the other tests, and clear of their faults.
    root_on n3 sh -c 'cp -a "$0" /tmp/prefix && mount --bind /tmp/prefix "$0"' "$PREFIX"
    enter limited
    submit -p side --time=1 --profile=out=results --wrap 'srun work wait'
    ready 1
    root_on login scontrol update job "$JOB" EndTime=now+2
}

@test "scancel leaves a report" {
    submit -N2 --ntasks-per-node=1 --profile=hotspots --wrap 'srun work wait'
    ready 2
    alice scancel "$JOB"
    drain_queue
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
    contains "$(<"slurm-$JOB.out")" cancelled work_of_rank_1
}

@test "MPI_Abort leaves a report, under srun and both mpiruns" {
    batch -N2 --ntasks-per-node=1 --profile=hotspots --wrap \
        'srun --mpi=pmix work-openmpi abort; mpirun.openmpi work-openmpi abort; mpirun.mpich work-mpich abort'
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work-openmpi: 0@n1 1@n2" \
        "mpirun-1 work-openmpi: 0@n1 1@n2" "mpirun-2 work-mpich: 0@n1 1@n2"
    same "$(digest "rankprof-$JOB" job/ending)" "exit status 7"
}

@test "SIGKILL of every rank leaves a report" {
    run -137 alice srun -N2 --profile=hotspots work kill
    contains "$output" Verdict "signal 9"
    has_steps rankprof-* "0 work: 0@n1 1@n2"
}

@test "SIGKILL of srun itself leaves a report" {
    alice sh -c 'echo $$ >srun.pid; exec srun -N2 --profile=out=results work wait' &
    ready 2
    alice kill -KILL "$(<srun.pid)"
    touch go
    eventually is_finished results
    has_steps results "0 work: 0@n1 1@n2"
}

@test "a home that root cannot write gets its results" {
    chmod 700 .
    run ! root_on n1 "${SQUASHED[@]}" touch "$HERE/by-root"
    batch -N2 --profile=hotspots --wrap 'srun work'
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
    contains "$(<"slurm-$JOB.out")" Verdict
}

@test "a node that dies is named as missing, and reduce adds what it had measured once it is back" {
    policy "epilogue_deadline = 8s"
    submit -N2 --no-requeue --profile=hotspots --wrap 'srun work wait'
    ready 2
    cluster kill-node n2
    root_on login scontrol update node=n2 state=down reason=dead
    drain_queue
    same "$(digest "rankprof-$JOB")" "batch dash: 0@n1" "0 work: 0@n1 lost 1"
    grep -E 'n2' "rankprof-$JOB/report.txt"
    contains "$(<"slurm-$JOB.out")" "node failure" work_of_rank_0

    cluster boot-node n2
    eventually alice srun --immediate -w n2 true
    alice rankprof reduce "rankprof-$JOB"
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
}

# with_hung_storage COMMAND...: the epilogues that run meanwhile hang when they write.
with_hung_storage() {
    local command=$CLUSTER/prefix/bin/rankprof status=0
    cc -shared -fPIC -o hung.so "$ROOT/tests/slurm/hung_storage.c"
    install -m 644 hung.so "$CLUSTER/prefix/lib"
    mv "$command" "$command.real"
    printf '#!/bin/sh\nLD_PRELOAD=%s exec "$0.real" "$@"\n' "$PREFIX/lib/hung.so" | install /dev/stdin "$command"
    "$@" || status=$?
    mv "$command.real" "$command"
    return "$status"
}

@test "a reducer that overruns the deadline loses nothing, and reduce finishes the work" {
    policy "epilogue_deadline = 2s"
    with_hung_storage batch -N2 --profile=hotspots --wrap 'srun work'
    contains "$(<"slurm-$JOB.out")" "did not finish in time" "rankprof reduce $JOB"
    [[ ! -e rankprof-$JOB/profile.h5 ]]
    policy ""
    alice rankprof reduce "$JOB"
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
    drain_queue
    spool_is_empty
}

@test "reduce keeps apart the steps that named different folders" {
    policy "epilogue_deadline = 2s"
    with_hung_storage batch -w n1 --exclusive --wrap 'srun --profile=out=first work; srun --profile=out=second work'
    policy ""
    alice rankprof reduce first
    alice rankprof reduce second
    has_steps first "0 work: 0@n1"
    has_steps second "1 work: 0@n1"
}

@test "a full disk for the results loses nothing, and reduce finishes the work" {
    submit -N2 --profile=out=/home/small/results --wrap 'srun work wait'
    ready 2
    run ! alice dd if=/dev/zero of=/home/small/filler bs=4k
    touch go
    drain_queue
    contains "$(<"slurm-$JOB.out")" "No space left on device" "rankprof reduce $JOB"
    job_is "$JOB" COMPLETED
    run -1 alice rankprof reduce /home/small/results
    contains "$output" "No space left on device"
    alice rm /home/small/filler
    alice rankprof reduce /home/small/results
    alice mv /home/small/results .
    has_steps results "batch dash: 0@n1" "0 work: 0@n1 1@n2"
}

@test "a results folder that turns out not to be writable is reported at the start, and loses nothing" {
    alice mkdir locked
    submit -N2 --hold --profile=out=locked/results --wrap 'echo started; srun work'
    chmod 555 locked
    alice scontrol release "$JOB"
    drain_queue
    contains "$(head -n 1 "slurm-$JOB.out")" "Permission denied" "rankprof reduce $JOB -o DIR"
    job_is "$JOB" COMPLETED
    alice rankprof reduce "$JOB" -o rescued
    has_steps rescued "batch dash: 0@n1" "0 work: 0@n1 1@n2"
}

@test "a full spool costs the job nothing, and the report says what is missing" {
    policy 'spool = "/tmp/full/spool"'
    root_on n2 sh -c 'mkdir /tmp/full && mount -t tmpfs -o size=1m,mode=755 tmpfs /tmp/full && ! cat /dev/zero >/tmp/full/filler'
    run -0 alice srun -N2 --profile=hotspots work
    contains "$output" "on n2 the job may go unmeasured" "No space left on device"
    same "$(digest rankprof-*)" "0 work: 0@n1 lost 1"
}

@test "a time limit leaves a report" {
    cd "$CLUSTER/home/alice/limited"
    eventually grep -q "^More" slurm-1.out
    has_steps results "batch dash: 0@n3" "0 work: 0@n3"
    contains "$(<slurm-1.out)" "DUE TO TIME LIMIT" "time limit" work_of_rank_0
}

# After the time limit, since reconfiguring Slurm 26.05 starts its 30 s anew.
@test "Slurm's own limit on epilogues is kept to, srun says what to run, and the next job finishes the work" {
    cp "$CLUSTER/etc/slurm.conf" .
    echo PrologEpilogTimeout=6 >>"$CLUSTER/etc/slurm.conf"
    reconfigure
    run -0 with_hung_storage alice srun -w n1 --profile=out=results work
    cp slurm.conf "$CLUSTER/etc"
    reconfigure
    contains "$output" "rankprof reduce $HERE/results"
    bob srun -D / -w n1 true
    drain_queue
    has_steps results "0 work: 0@n1"
}

@test "reduce fetches a heterogeneous job's data from each of its partitions" {
    submit <<<$'#!/bin/sh\n#SBATCH -w n1 --profile=hotspots\n#SBATCH hetjob\n#SBATCH -p side\nsrun --het-group=0,1 work wait'
    ready 2
    chmod 500 "rankprof-$JOB/.rankprof-parts"
    touch go
    eventually job_is "$JOB" $'COMPLETED\nCOMPLETED'
    chmod 700 "rankprof-$JOB/.rankprof-parts"
    run -0 alice rankprof reduce "$JOB"
    contains "$output" "short job on n1 " "short job on n3 "
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1 1@n3"
}

@test "an epilogue that cannot reach the controller still reports" {
    policy "epilogue_deadline = 7s"
    submit --profile=hotspots --wrap 'work wait'
    ready 1
    # Only processes that start from now on read this.
    cp "$CLUSTER/etc/slurm.conf" .
    echo SlurmctldPort=9 >>"$CLUSTER/etc/slurm.conf"
    touch go
    eventually is_finished "rankprof-$JOB" || true
    cp slurm.conf "$CLUSTER/etc"
    has_steps "rankprof-$JOB" "batch work: 0@n1"
    same "$(digest "rankprof-$JOB" job/ending)" ""
}
