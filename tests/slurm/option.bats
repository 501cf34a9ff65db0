#!/usr/bin/env bats
# The option, in each place where users can give it, and what it does to the request.
# shellcheck disable=SC2016,SC2154
load cluster

setup_file() { start_cluster "PartitionName=forced Nodes=ALL OverSubscribe=FORCE:2"; }

@test "srun with rank=3 measures rank 3 alone, and prints the summary" {
    run -0 --separate-stderr alice srun --mpi=pmix -N2 -n4 --distribution=cyclic --profile=hotspots,rank=3 work-openmpi
    contains "$stderr" "whole nodes and is charged for them" work_of_rank_3
    has_steps rankprof-* "0 work-openmpi: 3@n2"
    same "$(stat -c '%a %u' rankprof-* rankprof-*/*)" "700 4001" "600 4001" "600 4001" "600 4001"
    drain_queue
    spool_is_empty
}

@test "every analysis at once measures a rank on each node, beside ranks that are left alone" {
    mpicc.openmpi -O2 -g -o imbalance "$ROOT/examples/imbalance.c" -lm
    run -0 --separate-stderr alice srun --mpi=pmix -N2 -n3 \
        --profile=wallclock,counters=software,page-faults@10,mpi,io,memory,openmp,rank=0,2 ./imbalance 2
    [[ $output == "2 steps on 3 ranks, energy "* ]]
    contains "$stderr" $'\nWaiting ' $'\nMPI ' $'\nHeap ' $'\nCounters ' $'\nEvents '
    has_steps rankprof-* "0 imbalance: 0@n1 2@n2"
    alice rankprof report rankprof-* --view mpi --format csv | grep '^MPI_Allreduce,4,32,'
}

@test "an #SBATCH line gives one database with a step for each srun and mpirun" {
    cat >job.sh <<'END'
#!/bin/sh
#SBATCH -N2 --ntasks-per-node=2 --profile=hotspots -e errors.out -o output.out
srun --mpi=pmix work-openmpi
srun --mpi=pmi2 -N2 --ntasks-per-node=1 -n2 work-mpich
mpirun.openmpi work-openmpi
mpirun.mpich work-mpich
echo done
END
    batch job.sh
    has_steps "rankprof-$JOB" "batch dash: 0@n1" \
        "0 work-openmpi: 0@n1 1@n1 2@n2 3@n2" "1 work-mpich: 0@n1 1@n2" \
        "mpirun-1 work-openmpi: 0@n1 1@n1 2@n2 3@n2" "mpirun-2 work-mpich: 0@n1 1@n1 2@n2 3@n2"
    same "$(<output.out)" "done"
    contains "$(<errors.out)" Verdict "rankprof report rankprof-$JOB"
    (($(wc -l <errors.out) <= 30))
    same "$(digest "rankprof-$JOB" job/ending)" completed
}

@test "the summary finds the job's output, whatever symbols name it" {
    batch -J name -o '%x-%4j-%u-%N-%s-%S-%%.out' --profile=hotspots --wrap work
    contains "$(cat name-*.out)" Verdict
}

@test "rank= and node= select by true rank under both mpiruns" {
    local both='mpirun.openmpi work-openmpi; mpirun.mpich work-mpich'
    submit -N2 --ntasks-per-node=2 --profile=rank=1,3,out=by-rank --wrap "$both"
    batch -N2 --ntasks-per-node=2 '--profile=node=n[2],out=by-node' --wrap "$both"
    has_steps by-rank "mpirun-1 work-openmpi: 1@n1 3@n2" "mpirun-2 work-mpich: 1@n1 3@n2"
    has_steps by-node "mpirun-1 work-openmpi: 2@n2 3@n2" "mpirun-2 work-mpich: 2@n2 3@n2"
}

@test "node= counts places in the step" {
    batch -N2 --wrap 'srun -N1 -n1 -w n2 --profile=node=0 work; srun --profile=node=1 -n2 work' --exclusive
    has_steps "rankprof-$JOB" "0 work: 0@n2" "1 work: 1@n2"
}

@test "salloc profiles the sruns and mpiruns of its shell, and prints the summary" {
    run -0 alice salloc -N2 --ntasks-per-node=2 --profile=hotspots,rank=0,3 \
        sh -c 'srun work; mpirun.openmpi work-openmpi; mpirun.mpich work-mpich'
    contains "$output" Verdict
    has_steps rankprof-* "0 work: 0@n1 3@n2" "1 work-openmpi: 0@n1 3@n2" "2 work-mpich: 0@n1 3@n2"
}

@test "--rankprof is the same option, the last profile wins, and quiet prints no summary" {
    run -0 alice srun -n2 --profile=rank=0 '--rankprof=Hotspots + rank=1 + quiet + out=here/%x' -J name work
    [[ $output != *Verdict* ]]
    has_steps here/name "0 work: 1@n1"
}

@test "Slurm's own --profile, and the program's, keep their meaning" {
    run -0 alice srun --profile=task -v sh -c 'echo "$0 [$LD_PRELOAD]"' --profile=hotspots
    grep -E '^srun: profile +: Task' <<<"$output"
    contains "$output" "--profile=hotspots []"
    [[ -z $(ls -A) ]]
}

@test "a job without the option is untouched" {
    run -0 alice srun sh -c 'env | grep -e RANKPROF -e _rankprof -e LD_PRELOAD; echo "$SLURM_CPUS_ON_NODE"'
    same "$output" 1
    [[ -z $(ls -A) && -z $(spooled) ]]
}

@test "the job's output, exit status and own LD_PRELOAD are kept" {
    run -5 --separate-stderr alice env LD_PRELOAD=libm.so.6 srun --profile=hotspots sh -c 'echo "${LD_PRELOAD%%:*}"; exit 5'
    same "$output" libm.so.6
    same "$(digest rankprof-* job/ending)" "exit status 5"
}

@test "a profiled job gets whole nodes, and its step the cores that it would have had there" {
    run -0 --separate-stderr alice srun -n1 --oversubscribe --profile=hotspots sh -c 'echo "$SLURM_JOB_CPUS_PER_NODE $SLURM_CPUS_ON_NODE"'
    same "$output" "4 4"
    same "$(digest rankprof-* job/requested_cores) of $(digest rankprof-* job/allocated_cores)" "1 of 4"
}

@test "a job that asks for more than whole nodes keeps that" {
    run alice sbatch --test-only --exclusive=topo --wrap true
    ((status == 0)) || skip "this release of Slurm has no --exclusive=topo"
    submit --hold --exclusive=topo --profile=hotspots --wrap true
    contains "$(alice scontrol show job "$JOB")" =TOPO
}

@test "a step that would share a node is refused on all its nodes, with the way out" {
    # The job holds all of n1, and only one core of n2.
    batch -N2 -n5 --wrap 'srun --profile=hotspots work wait || echo refused; srun -n1 -N1 echo goes on'
    contains "$(<"slurm-$JOB.out")" "other jobs can run on n2: the job holds 1 of its 4 cores" \
        "Ask for the profile when you submit" refused "goes on"

    run ! alice srun -p forced --profile=hotspots touch started
    contains "$output" "partition forced has OverSubscribe=FORCE"
    [[ ! -e started ]]
}

@test "a bad profile is refused at submission, with the item named" {
    run ! alice srun --profile=hotspts touch started
    contains "$output" "'hotspts'" "'hotspots'"
    run ! alice salloc --profile=hotspots,rank=x touch started
    contains "$output" "rank=x"
    run ! alice sbatch <<<$'#!/bin/sh\n#SBATCH --profile=hotspots,energy\ntouch started'
    contains "$output" "'energy'"
    queue_is_empty
    [[ -z $(ls -A) ]]
}

@test "a profile that would measure nothing is pointed out at the start" {
    run -0 alice srun -N2 -n4 --profile=quiet,rank=4 true
    (($(grep -c "rank=4 selects none of this step's tasks.*its last is 3" <<<"$output") == 1))
    run -0 alice salloc --no-shell --profile=hotspots
    contains "$output" "give it to each srun"
}

@test "a results folder that cannot be written is refused at submission" {
    mkdir -m 755 roots
    run ! alice sbatch --profile=out=roots/results --wrap 'touch started'
    contains "$output" "cannot write results to $HERE/roots: Permission denied"
    run ! alice srun --chdir=roots --profile=hotspots touch ../started
    contains "$output" "out=DIR"
    queue_is_empty
    [[ ! -e started ]]
}

@test "earlier results are never overwritten" {
    alice srun --profile=quiet,out=results work
    cp results/profile.h5 before.h5
    alice srun -n2 --profile=quiet,out=results work
    cmp before.h5 results/profile.h5
    has_steps results/rankprof-* "0 work: 0@n1 1@n1"
}

@test "two spellings of one out= folder give one database with all steps" {
    batch -N2 --exclusive --wrap 'srun --profile=out=results work; srun --profile=out=./results/ work'
    has_steps results "0 work: 0@n1 1@n2" "1 work: 0@n1 1@n2"
    (($(grep -c Verdict "slurm-$JOB.out") == 1))
}

@test "a step's out= is taken from where its srun runs" {
    alice mkdir '100%j' other
    batch -w n1 --exclusive --wrap 'cd 100%j; srun --profile=out=results work; srun -D ../other --profile=out=results work'
    has_steps '100%j/results' "0 work: 0@n1"
    has_steps other/results "1 work: 0@n1"
}

@test "after --chdir, the command that the summary suggests works where srun was typed" {
    alice mkdir other
    run -0 alice srun --chdir=other --profile=hotspots work
    run -0 alice sh -c "$(sed -n 's/^More: //p' <<<"$output")"
    contains "$output" work_of_rank_0
}

@test "srun says so when the results are in a folder that only the nodes see" {
    run -0 alice srun -w n1 --profile=out=/tmp/results work
    contains "$output" "this host has no results in /tmp/results"
    drain_queue
    same "$(root_on n1 ls /tmp/results)" profile.h5 report.html report.txt
}

@test "a step's own profile wins, and off turns it off" {
    batch -n2 --profile=rank=1 --wrap 'srun work; srun --profile=off work; srun --profile=rank=0 work; srun work'
    has_steps "rankprof-$JOB" "0 work: 1@n1" "2 work: 0@n1" "3 work: 1@n1"
}
