#!/usr/bin/env bats
# The shapes that jobs come in.
# shellcheck disable=SC2016,SC2154
load cluster

@test "an array has a folder for each element, and a report of them side by side" {
    batch --array=1,2,7 --profile=hotspots --wrap 'srun work'
    same "$(ls "rankprof-$JOB")" 1 2 7 report.txt
    for element in 1 2 7; do
        is_finished "rankprof-$JOB/$element"
        contains "$(<"slurm-${JOB}_$element.out")" "job ${JOB}_$element" work_of_rank_0
        grep -E "^ *$element " "rankprof-$JOB/report.txt"
    done
    run -0 alice rankprof report "${JOB}_7"
    contains "$output" "job ${JOB}_7"
    run -0 alice rankprof report "$JOB"
    same "$output" "$(<"rankprof-$JOB/report.txt")"
}

@test "arrays and plain jobs that name one folder are never mixed" {
    batch --array=1,2 --profile=out=results --wrap work
    cp results/report.txt before.txt
    batch --array=2,3 --profile=out=results --wrap work
    same "$(ls "results/rankprof-$JOB")" 2 3 report.txt
    batch --profile=out=results --wrap work
    is_finished "results/rankprof-$JOB"
    cmp before.txt results/report.txt
    [[ ! -e results/3 && ! -e results/profile.h5 ]]
}

@test "a requeued job adds its steps to those of its first attempt" {
    submit -w n1 --profile=hotspots --wrap 'srun work wait'
    ready 1
    root_on login scontrol requeue "$JOB"
    eventually job_is "$JOB" PENDING
    same "$(digest "rankprof-$JOB" job/ending)" requeued
    touch go
    # Slurm would hold it for two minutes, and refuses to start it in the second in which it ended.
    root_on login scontrol update job "$JOB" StartTime=now+2
    drain_queue
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1" "batch-restart1 dash: 0@n1" "0-restart1 work: 0@n1"
    same "$(digest "rankprof-$JOB" job/ending)" completed
    same "$(ls -d rankprof-*)" "rankprof-$JOB"
}

@test "a heterogeneous job has one database, with ranks that run on through its components" {
    run -0 alice srun --profile=hotspots -n1 -w n1 work : -n2 -w n2 work
    contains "$output" Verdict
    has_steps rankprof-* "0 work: 0@n1 1@n2 2@n2"
}

@test "rank= and node= count through all components of a heterogeneous step" {
    run -0 alice srun --profile=rank=2,out=by-rank -n1 -w n1 work : -n2 -w n2 work
    [[ $output != *"selects none"* ]]
    has_steps by-rank "0 work: 2@n2"
    alice srun --profile=quiet,node=1,out=by-node -n1 -w n2 work : -n2 -w n1 work
    has_steps by-node "0 work: 1@n1 2@n1"
}

@test "a heterogeneous step's ranks that leave no data are named as lost" {
    root_on n2 install -d -m 777 /tmp/spool
    policy 'spool = "/tmp/spool"'
    alice srun --profile=quiet -n1 -w n1 work : -n2 -w n2 work
    same "$(digest rankprof-*)" "0 work: 0@n1 lost 1 2"
}

@test "a heterogeneous step that one component refuses ends in all" {
    local script='srun --profile=hotspots work wait : work wait || echo refused'
    batch --exclusive -n1 : -n1 --wrap "$script"
    contains "$(<"slurm-$JOB.out")" "the job holds 1 of its 4 cores" refused
    batch -n1 : --exclusive -n1 --wrap "$script"
    contains "$(<"slurm-$JOB.out")" "the job holds 1 of its 4 cores" refused
}

@test "a heterogeneous batch job has one database, whichever component a step runs in" {
    cat >job.sh <<'END'
#!/bin/sh
#SBATCH -n1 -w n1 --profile=hotspots
#SBATCH hetjob
#SBATCH -n2 -w n2
srun --het-group=1 work
srun --het-group=0,1 work
END
    batch job.sh
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n2 1@n2" "1 work: 0@n1 1@n2 2@n2"
    (($(grep -c Verdict "slurm-$JOB.out") == 1))
}

@test "--export=NONE keeps the profile, on sbatch and on srun" {
    batch -w n1 --export=NONE --profile=hotspots --wrap "$PREFIX/bin/work; $(slurm_command srun) --export=NONE $PREFIX/bin/work"
    has_steps "rankprof-$JOB" "batch work: 0@n1" "0 work: 0@n1"
}

@test "a job that is submitted from inside a profiled one inherits nothing" {
    echo $'#!/bin/sh\nenv | grep -e RANKPROF -e _rankprof -e LD_PRELOAD; echo "$SLURM_CPUS_ON_NODE"; srun work' >inner.sh
    batch --profile=hotspots --wrap 'sbatch -o direct.out inner.sh; srun sbatch -o from-step.out inner.sh'
    same "$(cat direct.out from-step.out)" 1 1
    same "$(ls -d rankprof-*)" "rankprof-$JOB"
}

@test "nor does a step that a profiled job starts in another job" {
    submit -w n2 --wrap 'work wait'
    ready 1
    run -0 alice salloc -w n1 --profile=quiet,out=outer env -u SLURM_NODELIST -u SLURM_JOB_NODELIST \
        srun --jobid="$JOB" --overlap sh -c 'echo "[$LD_PRELOAD]"'
    contains "$output" "[]"
}

@test "concurrent steps are kept apart" {
    batch -w n1 -n4 --profile=rank=1 --wrap 'srun --exact -n2 work wait & srun --overlap -n2 work wait &
        until [ "$(squeue -hs -j $SLURM_JOB_ID | grep -c work)" = 2 ]; do sleep 0.1; done; touch go; wait'
    same "$(digest "rankprof-$JOB" | sort)" "0 work: 1@n1" "1 work: 1@n1"
}

@test "500 steps in one job give one database with all of them" {
    batch -N2 --profile=hotspots --wrap 'seq 500 | xargs -P4 -I{} srun --overlap -N1 -n1 --mpi=none true'
    is_finished "rankprof-$JOB"
    same "$(digest "rankprof-$JOB" | grep -cE '^[0-9]+ true: 0@n[12]$')" 500
    (($(wc -l <"slurm-$JOB.out") <= 30))
    # The seconds that the sruns took are not the script's.
    read -r script_time _ < <(digest "rankprof-$JOB" steps/cpu_time)
    ((${script_time%.*} < 1000000000))
}

@test "a program that only its node can see is named, even if the job removes or replaces it" {
    batch -N2 --profile=hotspots --wrap 'sbcast "$(command -v work)" /tmp/work-copy; srun -N1 -n1 -w n2 /tmp/work-copy
        sbcast -f "$(command -v work-mpich)" /tmp/work-copy; srun -N1 -n1 -w n2 /tmp/work-copy; srun rm /tmp/work-copy'
    contains "$(digest "rankprof-$JOB")" $'0 work-copy: 0@n2\n' $'1 work-copy: 0@n2\n'
}

@test "rankprof report JOBID shows a running job, from a host that sees no spool, and loses nothing" {
    submit -N2 --ntasks-per-node=1 --profile=out=elsewhere --wrap 'srun work wait'
    ready 2
    run -0 alice env -C / rankprof report "$JOB"
    contains "$output" running work_of_rank_0 work_of_rank_1
    run -1 alice rankprof reduce elsewhere
    contains "$output" "is still running"
    touch go
    drain_queue
    has_steps elsewhere "batch dash: 0@n1" "0 work: 0@n1 1@n2"
    contains "$(<"slurm-$JOB.out")" later_work completed
}

@test "rankprof pause and resume steer a job from a host that sees no spool, and later steps and nodes follow" {
    submit -N2 --ntasks-per-node=1 --profile=hotspots --wrap 'work wait; mkdir second; cd second; srun work wait'
    ready 1
    run -1 bob rankprof pause "$JOB"
    contains "$output" "only its owner or root"
    alice env -C / rankprof pause "$JOB"
    touch go
    (eventually test -d second && cd second && ready 2)
    root_on login rankprof resume "$JOB"
    touch second/go
    drain_queue
    is_finished "rankprof-$JOB"
    run -0 alice rankprof report "rankprof-$JOB" --step batch --view functions
    [[ $output == *work_of_rank_0* && $output != *later_work* ]]
    # The pause was step 0.
    for rank in 0 1; do
        run -0 alice rankprof report "rankprof-$JOB" --step 1 --rank $rank --view functions
        [[ $output == *later_work*"paused by 'rankprof pause'"* && $output != *work_of_rank* ]]
    done
    run -1 alice rankprof resume "$JOB"
    contains "$output" "job $JOB has ended"
}

@test "rankprof resume reaches all of a running array, and says why it cannot steer other jobs" {
    submit --array=1-2 --profile=paused --wrap 'mkdir $SLURM_ARRAY_TASK_ID; cd $SLURM_ARRAY_TASK_ID; work wait'
    eventually test -e 1/ready.0 -a -e 2/ready.0
    alice rankprof resume "$JOB"
    touch {1,2}/go
    drain_queue
    for element in 1 2; do
        run -0 alice rankprof report "rankprof-$JOB/$element" --view functions
        [[ $output == *later_work* && $output != *work_of_rank* ]]
    done
    submit --hold --wrap 'work wait'
    run -1 alice rankprof pause "$JOB"
    contains "$output" "has not started yet"
    alice scontrol release "$JOB"
    ready 1
    run -1 alice rankprof pause "$JOB"
    contains "$output" "cannot steer job $JOB: it is not being profiled"
    run -1 alice rankprof pause 999999
    contains "$output" "there is no job 999999"
}

@test "rankprof report shows a running heterogeneous job, and pause steers it, by the id of any component" {
    submit <<<$'#!/bin/sh\n#SBATCH -n1 --profile=hotspots\n#SBATCH hetjob\n#SBATCH -n2\nsrun --het-group=0,1 work wait'
    ready 3
    for id in $((JOB + 1)) "$JOB"; do
        run -0 alice rankprof report "$id"
        contains "$output" "3 ranks on 2 nodes" running
    done
    alice rankprof pause $((JOB + 1))
    touch go
    drain_queue
    run -0 alice rankprof report "$JOB" --view functions
    [[ $output == *work_of_rank_2* && $output != *later_work* ]]
}

@test "rankprof report shows an array's running element, and says so of the whole" {
    submit --array=4 --profile=hotspots --wrap 'work wait'
    ready 1
    run -0 alice rankprof report "${JOB}_4"
    contains "$output" running work_of_rank_0
    run -1 alice rankprof report "$JOB"
    contains "$output" "no element of the array"
}

@test "rankprof report says why it cannot show a suspended job" {
    submit --profile=hotspots --wrap 'work wait'
    ready 1
    root_on login scontrol suspend "$JOB"
    run -1 alice rankprof report "$JOB"
    contains "$output" "it is suspended"
}

@test "rankprof run inside a job takes the place of the job's profile" {
    batch -N2 --ntasks-per-node=1 --profile=hotspots --wrap 'rankprof run -o outside srun work; srun rankprof run -o inside work'
    has_steps outside "srun-1 work: 0@n1 1@n2"
    has_steps inside "run work: 0@n1 1@n2"
    [[ $(digest "rankprof-$JOB") != *work* ]]
}

@test "rankprof run in the shell of srun --pty does not wait for the other tasks" {
    # As with a real shell, only the task with the terminal runs what is typed.
    run -0 alice script -qec "srun -n2 -w n1 --pty sh -c '[ -t 0 ] && rankprof run -o results work; true'" /dev/null
    has_steps results "run work: 0@n1"
}

# Last, since Slurm 22.05 then miscounts the cores of an exclusive job, and later jobs stay pending.
@test "a job that gives a node back has one summary, with that node's ranks" {
    policy "epilogue_deadline = 7s"
    submit -N2 --profile=hotspots --wrap 'srun work; work wait'
    ready 1
    alice scontrol update job "$JOB" NumNodes=1
    eventually alice srun --immediate -w n2 true
    touch go
    drain_queue
    has_steps "rankprof-$JOB" "batch work: 0@n1" "0 work: 0@n1 1@n2"
    (($(grep -c Verdict "slurm-$JOB.out") == 1))
}
