#!/usr/bin/env bats
# `rankprof run` and `rankprof reduce`, with no scheduler.
# shellcheck disable=SC2016,SC2154
load ../slurm/results

setup_file() { install_programs "$BATS_FILE_TMPDIR/bin"; }

setup() {
    mkdir "$BATS_TEST_TMPDIR/here" && cd "$BATS_TEST_TMPDIR/here" || return
    PATH=$BATS_FILE_TMPDIR/bin:$PATH
    NODE=$(uname -n)
    ulimit -c 0
}

teardown() { touch go; }

@test "a program's results are three private files in a folder named after it, and the summary" {
    run -0 --separate-stderr rankprof run work
    [[ -z $output ]]
    contains "$stderr" work_of_rank_0 "rankprof report rankprof-work-"
    has_steps rankprof-work-[0-9]* "run work: 0@$NODE"
    same "$(stat -c %a rankprof-work-* rankprof-work-*/*)" 700 600 600 600
}

@test "the command keeps its input, output, arguments and exit status" {
    run -3 --separate-stderr rankprof run -o results sh -c 'cat; printf "[%s]" "$@"; exit 3' sh -o '' --profile=x <<<input
    same "$output" input "[-o][][--profile=x]"
    same "$(digest results job/ending)" "exit status 3"
}

@test "a pipe ends when the command closes it" {
    rankprof run -o results sh -c 'exec >&-; exec timeout 60 work wait' 3>&- | { cat && touch go; }
    same "$(digest results job/ending)" completed
}

@test "with standard error closed, nothing is written in its place" {
    rankprof run -o results work 2>&-
    has_steps results "run work: 0@$NODE"
}

@test "a command that a signal ends has results, and the same signal ends rankprof" {
    run -0 "$PYTHON" -c 'import subprocess; print(subprocess.run("rankprof run --profile=quiet -o results work kill".split()).returncode)'
    same "$output" -9
    has_steps results "run work: 0@$NODE"
}

@test "a signal to rankprof reaches the command" {
    rankprof run -o results sh -c 'trap "exit 9" TERM; touch ready.0; while sleep 0.05; do :; done' 3>&- &
    ready 1
    kill $!
    wait $! || status=$?
    ((status == 9))
    is_finished results
}

@test "a command that cannot run gives 127 or 126, and leaves nothing" {
    run -127 rankprof run no-such-program
    contains "$output" "cannot run no-such-program"
    run -126 rankprof run -o results /etc/passwd
    [[ -z $(ls -A) ]]
}

@test "a bad profile, and a folder that cannot be written, are reported before the command starts" {
    run -2 rankprof run --profile=hotspts touch started
    contains "$output" "'hotspts'" "'hotspots'"
    run -125 rankprof run -o /proc/results touch started
    contains "$output" /proc/results
    run -125 rankprof run --profile=node=0 touch started
    run -2 rankprof run
    [[ -z $(ls -A) ]]
}

@test "earlier results are never overwritten" {
    rankprof run -o results/ work
    cp results/profile.h5 before.h5
    run -125 rankprof run -o results touch started
    contains "$output" "holds earlier results"
    cmp before.h5 results/profile.h5
    [[ ! -e started ]]
}

@test "RANKPROF_PROFILE is the default, out= and quiet apply, and off measures nothing" {
    run -0 env RANKPROF_PROFILE='rate=50,quiet,out=a folder/%x' rankprof run work
    [[ -z $output ]]
    same "$(digest "a folder/work" ranks/rate)" 50
    run -0 env RANKPROF_PROFILE=hotspots rankprof run --profile=off sh -c 'echo "[$LD_PRELOAD]"'
    same "$output" "[]"
    same "$(ls -A)" "a folder"
}

@test "quiet also keeps the reducer's warnings out of the job's output" {
    echo 'int main(void) { for (volatile int i = 0; i < 100000000; i++); }' >changed.c
    cc -g -o changed changed.c
    echo "no longer the source" >changed.c
    touch -d tomorrow changed.c
    run -0 rankprof run ./changed
    contains "$output" "left out the source"
    run -0 rankprof run --profile=quiet ./changed
    [[ -z $output ]]
}

@test "outside either mpirun, ranks are selected by their true rank" {
    for mpi in openmpi mpich; do
        rankprof run --profile=rank=1-2 "mpirun.$mpi" -n 3 "work-$mpi"
        has_steps rankprof-work-$mpi-* "mpirun-1 work-$mpi: 1@$NODE 2@$NODE"
    done
}

@test "a selection that takes in no rank is named as the likely cause" {
    run -0 rankprof run --profile=rank=2 mpirun.mpich -n 2 work-mpich
    contains "$output" "nothing was measured" "rank=2' select any rank"
}

@test "inside either mpirun, the ranks share one folder and one summary" {
    for mpi in openmpi mpich; do
        run -0 "mpirun.$mpi" -n 3 rankprof run "work-$mpi"
        (($(grep -c Verdict <<<"$output") == 1))
        has_steps rankprof-work-$mpi-* "run work-$mpi: 0@$NODE 1@$NODE 2@$NODE"
    done
}

@test "when only some of a launcher's ranks run it, it says how to get their report" {
    run -0 mpirun.mpich -n 1 rankprof run -o results work-mpich : -n 1 work-mpich
    contains "$output" "rankprof reduce $PWD/results"
    rankprof reduce results
    contains "$(digest results)" "run work-mpich: 0@$NODE"
}

@test "MPI_Abort leaves a report outside either mpirun, and all that reduce needs inside" {
    for mpi in openmpi mpich; do
        run -7 rankprof run -o "outside-$mpi" "mpirun.$mpi" -n 2 "work-$mpi" abort
        has_steps "outside-$mpi" "mpirun-1 work-$mpi: 0@$NODE 1@$NODE"
        run ! "mpirun.$mpi" -n 2 rankprof run -o "inside-$mpi" "work-$mpi" abort
        eventually rankprof reduce "inside-$mpi"
        has_steps "inside-$mpi" "run work-$mpi: 0@$NODE 1@$NODE"
    done
}

@test "the rank variables of Intel MPI and Cray PALS win over Slurm's" {
    install "$(command -v sh)" mpiexec
    rankprof run -o intel ./mpiexec -c 'for rank in 2 5; do SLURM_PROCID=0 PMI_RANK=$rank PMI_SIZE=6 uname; done'
    same "$(digest intel ranks/rank)" "2 5"
    rankprof run -o cray --profile=rank=5 ./mpiexec -c 'for rank in 2 5; do SLURM_PROCID=0 PALS_RANKID=$rank uname; done'
    same "$(digest cray ranks/rank)" 5
}

@test "a Slurm job script is not taken for one rank of many" {
    for step in -5 4294967291; do
        SLURM_STEP_ID=$step SLURM_PROCID=0 SLURM_NTASKS=2 rankprof run -o "step$step" true
        is_finished "step$step"
    done
}

@test "a running command can be read, and reduce finishes a run that was killed" {
    rankprof run -o results work wait 3>&- &
    ready 1
    run -0 rankprof report results
    contains "$output" running work_of_rank_0
    run -1 rankprof reduce results
    contains "$output" "still going"
    kill -KILL $!
    wait $! || true
    run -0 rankprof report results
    contains "$output" "rankprof reduce" work_of_rank_0
    mv results moved
    rankprof reduce moved
    has_steps moved "run work: 0@$NODE"
    cp moved/profile.h5 first.h5
    rankprof reduce moved/profile.h5
    cmp first.h5 moved/profile.h5
}

@test "a command that takes its own results folder away keeps its status, and is told" {
    run -3 rankprof run -o results sh -c 'work; mv results moved; exit 3'
    contains "$output" "removed or moved during the run"
    rankprof reduce moved
    has_steps moved "run work: 0@$NODE"
}

@test "reduce names what is wrong with what it was given" {
    run -1 rankprof reduce nowhere
    contains "$output" "cannot read nowhere"
    run -1 rankprof reduce .
    contains "$output" "holds no results"
    run -2 rankprof reduce
}
