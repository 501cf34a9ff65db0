#!/usr/bin/env bats
# When a job is measured: delay=, duration=, paused, the commands, MPI_Pcontrol, rankprof.h and its regions.
# The Slurm and PBS sides of `rankprof pause` are in tests/slurm/shapes.bats and tests/pbs/.
# shellcheck disable=SC2154 # bats sets stderr, and clocks sets the program's own times
load analyses
load ../slurm/results

WHEN=$ROOT/tests/analyses/when
MPIRUN=(mpirun.openmpi --mca mpi_yield_when_idle 1)
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local flags=(-O2 -g -D_GNU_SOURCE -I"$ROOT" -pthread "$WHEN/script.c")
    cc -o script "${flags[@]}"
    cc -static -o script-static "${flags[@]}"
    gfortran -std=f2003 -Wall -Werror -c "$PREFIX/include/rankprof.f90"
    export PATH=$BATS_FILE_TMPDIR:$PATH
    # For the last test. It sleeps while the others run.
    { profiled hotspots script pause sleep=2000 resume clock kept=50 clock=worked pause sleep=4200 kill || touch ended; } >out 2>&1 3>&- &
}

teardown() {
    [[ ! ${RUN-} ]] || { kill "$RUN" && wait "$RUN"; } 2>/dev/null || true
}

# Sets the variables that the words clock=NAME printed to the file out.
# shellcheck disable=SC1090
clocks() { source <(grep '^[a-z]*=' out); }

# measured KEPT PAUSED: seconds of CPU time. Only kept_work is in the profile, and the books add up.
measured() {
    view_shows functions "abs(row(function='kept_work').inclusive - $1) < 0.025" 'not those(function="left_work")' \
        'total("exclusive", function="<unsampled>") < 0.025'
    view_shows ranks "abs(total('cpu_time') - $1) < 0.025" "abs(total('paused_cpu_time') - $2) < 0.025"
}

only_regions() { view_shows regions "sorted(r.region for r in rows if r.calls == 1) == $1" 'not total("unbegun")'; }

@test "the program's pause leaves out all threads' time, and the summary says so" {
    profiled hotspots script kept=50 pause pause clock left=60 team=left=20 clock=paused resume kept=60 >out
    clocks
    measured 0.11 0.12
    view_shows ranks "$paused <= rows[0].paused_time < $paused + 0.1"
    view_shows summary "rows[0].measured_time <= rows[0].elapsed - $paused"
    grep -E '^Note +paused by the program for [0-9.]+ m?s of .*; (9[5-9] ms|0\.1[0-5] s) of CPU time' results/report.txt
}

@test "a long pause gives up the perf event, and the high rate comes back after it" {
    need_perf_events
    # shellcheck disable=SC2016 # expanded by the program's shell
    local count='run=grep -c perf_event /proc/$PPID/maps'
    run -0 profiled rate=2000 script kept=50 "$count" pause left=150 "$count" resume kept=60 "$count"
    [[ ${lines[*]} == "1 0 1" ]]
    measured 0.11 0.15
}

@test "turns that are far quicker than samples still divide the time rightly" {
    profiled paused script times=400,resume,kept=0.25,pause,left=0.5
    view_shows ranks 'within(rows[0].cpu_time / rows[0].paused_cpu_time, 0.5, 0.2)'
    view_shows functions 'not those(function="left_work")' 'row(function="kept_work").inclusive_share > 0.7'
}

@test "time in the kernel, and that of a child which cannot be entered, is left out too" {
    profiled hotspots script kept=60 pause kernel=100 'run=script-static left=100' resume kept=40
    measured 0.1 0.2
    view_shows ranks 'rows[0].kernel_time < 0.04'
}

@test "delay= and duration= are exact in a program that sleeps through them, and its resume does not outweigh them" {
    profiled delay=0.3s,duration=0.5s script resume left=30 sleep=330 begin=r kept=40 end=r sleep=460 resume left=50
    measured 0.04 0.08
    view_shows ranks 'abs(rows[0].elapsed - rows[0].paused_time - 0.5) < 1e-6'
    view_shows regions 'row(region="r").calls == 1'
}

@test "wallclock leaves out a pause, also the part of one call that falls in it" {
    profiled wallclock,duration=0.3s script pause sleep=100 resume sleep=400
    view_shows 'functions --metric wall_time' 'abs(total("exclusive") - 0.3) < 0.05'
}

@test "duration= counts measured time alone" {
    profiled paused,duration=0.05s script left=80 resume begin=r other=80 end=r left=30
    view_shows regions '0.03 < row(region="r").elapsed <= 0.05'
    view_shows functions 'not those(function="left_work")'
}

@test "a job that is never resumed says so, in every view and format" {
    run -137 profiled paused script team=left=10 'run=script-static left=20' kernel=20 kill
    view_shows ranks 'rows[0].cpu_time == 0' 'rows[0].paused_time == rows[0].elapsed' 'rows[0].paused_cpu_time > 0.04'
    grep '^Verdict *Nothing was measured in .*: it began paused and was not resumed' results/report.txt
    run -1 grep -iw -e nan -e inf results/report.txt
    for view in findings hotspots functions top-down bottom-up nodes threads imbalance timeline cores steps regions; do
        rankprof report results --view "$view" --format json | "$PYTHON" -m json.tool >/dev/null
    done
    profiled delay=1h script left=10
    grep '^Verdict .*the delay= is longer than that' results/report.txt
}

@test "after SIGKILL the pauses and the open regions are there" {
    run -137 profiled hotspots script begin=open kept=100 pause left=100 kill
    measured 0.1 0.1
    view_shows regions 'row(region="open").calls == 1' 'abs(row(region="open").cpu_time - 0.1) < 0.025'
}

@test "ranks that were paused unequally are not compared, and ranks that were paused alike are" {
    profiled paused "${MPIRUN[@]}" -n 2 script 0:resume kept=220
    view_shows summary 'rows[0].load_balance == ""' '"mbalance" not in rows[0].verdict'
    grep 'paused some ranks more than others' results/report.txt
    profiled paused "${MPIRUN[@]}" -n 2 script left=20 resume begin=r kept=50 1:kept=150 end=r 1:begin=own 1:end=own
    view_shows summary 'within(rows[0].load_balance, 0.625, 0.1)'
    view_shows regions 'row(region="r").cpu_time_max_rank == 1' 'within(row(region="r").cpu_time_stddev, 0.075, 0.05)' \
        'within(row(region="r").cpu_time_min, 0.05, 0.05)' 'row(region="r").ranks == 2' \
        '(row(region="own").ranks, row(region="own").elapsed_min, row(region="own").elapsed_min_rank) == (1, 0, 0)'
}

@test "what a program has set ends with it" {
    profiled hotspots sh -c 'script pause left=30; script kept=50'
    measured 0.05 0.03
    profiled paused sh -c 'script resume kept=50; script left=30'
    measured 0.05 0.03
}

# in_background PROFILE COMMAND...: sets RUN, and waits for the file ready.
in_background() {
    rankprof run --profile="$1,quiet" -o results "${@:2}" 3>&- &
    RUN=$!
    PATIENCE=20 eventually test -e ready
}

@test "rankprof pause outweighs the program and holds for later ranks, until rankprof resume" {
    in_background hotspots sh -c "script tell=ready await=paused resume left=50
        ${MPIRUN[*]} -n 1 script left=50 tell=later await=resumed kept=100"
    rankprof pause results
    touch paused
    PATIENCE=20 eventually test -e later
    rankprof resume results
    touch resumed
    wait "$RUN"
    is_finished results
    measured 0.1 0.05
    view_shows steps 'total("cpu_time") < 0.135'
    run -1 rankprof pause results
    contains "$output" "has ended"
}

@test "rankprof resume reaches a rank whose first process has ended, for the next one that joins it" {
    local task='RANKPROF_TASK=tasks:0:1 script'
    in_background paused sh -c "$task left=20; script tell=ready await=resumed; $task kept=50"
    rankprof resume results
    touch resumed
    wait "$RUN"
    view_shows functions 'within(row(function="kept_work").inclusive, 0.05, 0.5)' 'not those(function="left_work")'
}

@test "rankprof resume ends paused and a delay, grants a duration again, and leaves the program's pause" {
    in_background paused,delay=1h,duration=0.02s script begin=r tell=ready await=1 sleep=30 tell=over await=2 \
        sleep=30 pause tell=again await=3 left=20 end=r
    for step in 1:over 2:again 3:ready; do
        rankprof resume results
        touch "${step%:*}"
        PATIENCE=20 eventually test -e "${step#*:}"
    done
    wait "$RUN"
    view_shows regions 'abs(row(region="r").elapsed - 0.04) < 1e-6' 'row(region="r").calls == 1'
}

@test "a rankprof run is steered from another host that sees its folder" {
    unshare --uts true 2>/dev/null || skip "another host's name needs the right to make namespaces"
    in_background paused script left=30 tell=ready await=resumed kept=50
    unshare --uts sh -c 'hostname elsewhere && rankprof resume results'
    touch resumed
    wait "$RUN"
    measured 0.05 0.03
}

@test "mistakes in rankprof pause are named" {
    run -2 rankprof pause
    run -1 rankprof pause nowhere
    contains "$output" "cannot read nowhere"
    run -1 rankprof resume .
    contains "$output" "is not the results folder of a running job"
    in_background hotspots script tell=ready await=never
    kill -KILL "$RUN"
    wait "$RUN" || true
    run -1 rankprof pause results
    contains "$output" "has ended"
}

@test "regions nest, overlap and recur, and take in the threads inside them" {
    profiled hotspots script clock begin=outer begin=inner begin=inner kept=40 end=inner sleep=50 begin=across end=inner \
        clock=inner other=40 end=across team=begin=own,kept=30,end=own pause left=30 resume end=outer other=20 >out
    clocks
    view_shows regions "abs(row(region='inner').elapsed - $inner) < 0.01" 'row(region="inner").calls == 2' \
        'within(row(region="inner").cpu_time, 0.04, 0.05)' 'within(row(region="across").cpu_time, 0.04, 0.05)' \
        'within(row(region="own").cpu_time, 0.09, 0.05)' 'row(region="own").calls == 3' \
        'row(region="own").elapsed < row(region="outer").elapsed' 'within(row(region="outer").cpu_time, 0.17, 0.2)' \
        'total("unbegun") + total("unended") == 0'
    view_shows 'functions --metric region:across' 'row(function="other_work").inclusive_share > 0.9' \
        'not those(function="kept_work")'
    view_shows 'functions --metric region:outer' 'within(row(function="kept_work").inclusive, 0.13, 0.3)'
}

@test "unbalanced calls, odd names and a fork are counted for what they are" {
    long=$(printf 'é%.0s' {1..60})
    profiled hotspots script end=never times=1000,begin=open begin=NULL end= "begin=x$long" "end=x${long}y" \
        $'begin=a,"b"\n\e[2J' $'end=a,"b"\n\e[2J' begin=parent fork end=parent
    view_shows regions 'row(region="never").unbegun == 1' 'row(region="open").unended == row(region="open").calls == 1000' \
        'row(region="<unnamed>").calls == 1' 'row(region="x" + "é" * 49).unended == 0' 'row(region="a,\"b\"*").calls == 1' \
        '(row(region="parent").unbegun, row(region="parent").unended) == (1, 1)'
    run -0 rankprof report results --view regions
    contains "$output" "was begun 1,000 times and not ended"
    [[ $output != *$'\e'* ]]
}

@test "past the bounds on regions, every call is still counted" {
    profiled hotspots script times=5000,begin=%,end=% times=100,begin=% other=20 times=100,end=%
    view_shows regions 'len(rows) == 257' 'total("calls") == 5100' 'row(region="<other regions>").calls == 5000 - 256'
    contains "$(rankprof report results | tr -s ' \n' ' ')" "more regions open at once" "first 32 regions only"
}

@test "rankprof.h and the module need no library or flag, and do nothing unprofiled" {
    strict=(-pedantic -Wall -Wextra -Werror -I"$PREFIX" "$WHEN/oldest.c")
    cc -o c89 -std=c89 -fno-pie -no-pie "${strict[@]}"
    clang-22 -o c++98 -O2 -fpie -pie -x c++ -std=c++98 -Wold-style-cast "${strict[@]}"
    cc -o static -static -Wl,--fatal-warnings "${strict[@]}"
    gfortran -o fortran -I"$BATS_FILE_TMPDIR" "$WHEN/module.f90" "$BATS_FILE_TMPDIR/rankprof.o"
    profiled hotspots ./static
    for program in c89 c++98 fortran; do
        "./$program"
        profiled hotspots "./$program"
        only_regions '["measured"]'
    done
    [[ $(profiled hotspots getconf PATH) == "$(getconf PATH)" ]]
}

@test "MPI_Pcontrol works in C and in all Fortran bindings, of Open MPI and MPICH" {
    for mpi in openmpi mpich; do
        "mpicc.$mpi" -o c -D_GNU_SOURCE -DWITH_MPI -I"$ROOT" "$WHEN/script.c"
        "mpif90.$mpi" -o fortran -ffree-line-length-none -I"$BATS_FILE_TMPDIR" "$WHEN/pcontrol.F90" "$BATS_FILE_TMPDIR/rankprof.o"
        profiled paused "mpirun.$mpi" -n 1 ./c begin=off end=off pcontrol=1 pcontrol=2 begin=on end=on pcontrol=0 pcontrol=-1 begin=off end=off
        only_regions '["on"]'
        profiled hotspots "mpirun.$mpi" -n 1 ./fortran
        only_regions '["on mpi", "on mpi_f08", "on mpif.h"]'
    done
}

@test "MPI_Pcontrol works under mpi4py, and reaches a definition that was loaded privately" {
    profiled summary "${MPIRUN[@]}" -n 1 "$PYTHON" "$WHEN/late.py"
    only_regions '["on"]'
    cc -shared -fPIC -o tool.so "$WHEN/tool.c"
    run -0 profiled hotspots "$PYTHON" -c 'import ctypes; assert ctypes.CDLL("./tool.so").call_pcontrol() == 42'
    [[ $output == "tool: 7 from plugin" ]]
}

@test "a long pause is not idle or blocked time, nor is it silence when the job is killed in it" {
    cd "$BATS_FILE_TMPDIR"
    PATIENCE=30 eventually test -e ended
    clocks
    view_shows findings 'not those(finding="blocked")' 'not those(finding="crowded")' 'not those(finding="silence")'
    view_shows summary "abs(rows[0].idle_share - (1 - rows[0].cpu_time / rows[0].measured_time)) < 1e-3" \
        "$worked <= rows[0].measured_time < $worked + 0.5"
    view_shows cores "total('time') < $worked + 0.6"
}
