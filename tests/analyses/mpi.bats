#!/usr/bin/env bats
# The mpi analysis, on programs with known traffic and known delays, under Open MPI and MPICH.
# RANKPROF_TEST_OPENMPI and RANKPROF_TEST_MPICH name the bin folders of other versions to try.
load analyses

OWN=$ROOT/tests/analyses/mpi

# tool_of openmpi|mpich TOOL: prints its command.
tool_of() {
    local folder=RANKPROF_TEST_${1^^}
    if [[ -v $folder ]]; then echo "${!folder}/$2"; else echo "$2.$1"; fi
}

# mpi_tool openmpi|mpich TOOL ARGUMENT...
mpi_tool() {
    "$(tool_of "$1" "$2")" "${@:3}"
}

build_for() {
    local fortran=(mpi_tool "$1" mpif90 -g -fallow-argument-mismatch -w "$OWN/bindings.F90")
    mpi_tool "$1" mpicc -std=gnu23 -g -w -o "traffic.$1" "$OWN"/{traffic,collectives}.c
    mpi_tool "$1" mpicc -std=gnu23 -g -w -o "delays.$1" "$OWN/delays.c"
    "${fortran[@]}" -c -o "header.$1.o" -DBINDING=with_header
    "${fortran[@]}" -c -o "module.$1.o" -DBINDING=with_module -DMODULE
    "${fortran[@]}" -c -o "f08.$1.o" -DBINDING=with_f08 -DF08
    "${fortran[@]}" -o "bindings.$1" ./*."$1".o
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export PATH=$PWD:$PATH OMPI_CC=gcc MPICH_CC=gcc OMPI_FC=${OMPI_FC-gfortran} MPICH_FC=${MPICH_FC-gfortran}
    # Shared memory alone starts quickly, and MPICH can hang in MPI_Finalize over TCP.
    export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=^ucx \
        OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        UCX_TLS=self,sm MPIEXEC_TIMEOUT=60
    build_for mpich &
    build_for openmpi
    mpi_tool openmpi mpicc -std=gnu23 -g -pthread -o oddities "$OWN/oddities.c"
    mpi_tool openmpi mpicc -shared -fPIC -o tool.so "$OWN/tool.c"
    gcc -shared -fPIC -o libmpiseq.so "$OWN/stub.c"
    gcc -DUSER -o stub_user "$OWN/stub.c" "$PWD/libmpiseq.so"
    gcc -DUSER -shared -fPIC -o stub_user.so "$OWN/stub.c" "$PWD/libmpiseq.so"
    wait $!
}

# on openmpi|mpich RANKS PROGRAM [ARGUMENT...]: profiles it with PROFILE, or else with mpi.
on() {
    profiled "${PROFILE-mpi}" "$(tool_of "$1" mpirun)" -n "${@:2}"
}

traffic_is_exact() {
    on "$1" 3 "traffic.$1"
    "$PYTHON" "$OWN/traffic_holds.py"
}

@test "Open MPI: calls, bytes, sizes and peers are exact, and the answers right" {
    traffic_is_exact openmpi
    view_shows 'mpi-sites --function persistent' 'row(function="MPI_Startall").file.endswith("traffic.c")' \
        '{row.called_by for row in rows} == {"persistent"}' 'len(those(function="MPI_Start")) == 2'
    view_shows 'bottom-up --metric mpi_bytes --function post' 'row(depth=0).inclusive == 3 * 2 * 4 * 255'
    view_shows 'mpi-peers --top 1' 'len(rows) == 1' 'row(rank=0, peer=2).bytes > 4000'
}

@test "MPICH: the same" {
    traffic_is_exact mpich
}

@test "in a raw file too small for the call paths, the functions' totals stay exact" {
    profiled mpi env RANKPROF_BUDGET=131072 "$(tool_of openmpi mpirun)" -n 1 oddities many_paths newer_if_there
    view_shows mpi-sites 'row(function="<truncated>").calls > 0' 'total("calls") == 4096 + 3'
    view_shows mpi 'row(function="MPI_Barrier", calls=4096)' 'row(function="MPI_Allreduce", calls=1, bytes=4)'
}

fortran_is_counted_once() {
    on "$1" 2 "bindings.$1"
    view_shows mpi '{row.function: (row.calls, row.bytes) for row in rows} == {
        "MPI_Init": (2, 0), "MPI_Allreduce": (6, 72), "MPI_Irecv": (6, 120), "MPI_Isend": (6, 120),
        "MPI_Waitall": (12, 0), "MPI_Barrier": (6, 0), "MPI_Send": (3, 24), "MPI_Recv": (3, 24), "MPI_Finalize": (2, 0)}'
    view_shows mpi-sites '{row.called_by for row in those(function="MPI_Allreduce", file="*/bindings.F90")} == {
        "with_header", "with_module", "with_f08"}'
}

@test "Open MPI: each Fortran binding is counted once, and MPI_IN_PLACE works" {
    fortran_is_counted_once openmpi
}

@test "MPICH: each Fortran binding is counted once, and MPI_IN_PLACE works" {
    fortran_is_counted_once mpich
}

# waits_as_printed: rank 0 waits in each function of delays.c for as long as it printed to `truth`. What the call
# took beyond that may go either way, as on a crowded machine a rank that has come can be pushed aside again.
waits_as_printed() {
    local name waited took expressions=()
    while read -r name waited took; do
        expressions+=("0.85 * $waited < total('wait_time', called_by='$name') <= $took * 1.01")
    done <truth
    ((${#expressions[@]}))
    view_shows 'mpi-sites --rank 0' "${expressions[@]}"
}

@test "a rank that is late in every call, or in the only one, is seen by the one rank that is measured" {
    PROFILE=mpi,rank=0 on openmpi 2 delays.openmpi receive,8,1,1,250 wait_for_one,8,8,1,3 wait_for_all,4096,8,1,3 \
        synchronous_send,8,1,1,20 barrier,0,8,1,3 allreduce,8,1,1,20 >truth
    waits_as_printed
    view_shows mpi-sites 'row(function="MPI_Ssend").late_receiver_time > 0' 'row(function="MPI_Waitall").late_sender_time > 0' \
        'row(function="MPI_Barrier").collective_wait_time > 0'
    view_shows findings '"rank 1 is late" in row(finding="late_sender").title' \
        '"MPI_Recv in receive (delays.c:" in row(finding="late_sender").evidence'
}

@test "MPICH: delays before large messages, in some calls or all" {
    on mpich 2 delays.mpich receive,1048576,1,1,40 wait_for_one,1048576,4,1,30 wait_for_all,65536,6,2,20 \
        allreduce,65536,6,3,20 barrier,0,1,1,400 >truth
    waits_as_printed
    view_shows findings '"rank 1 is late" in row(finding="collective_wait").title' \
        '"MPI_Barrier in barrier (delays.c:" in row(finding="collective_wait").evidence'
}

@test "in a chain of waiting the first rank is blamed, and the samples' finding does not repeat it" {
    on openmpi 3 oddities relay
    view_shows findings 'row(finding="late_sender").title.endswith(": rank 0 is late.")' \
        'not {"mpi", "late_receiver", "collective_wait", "tiny_messages"} & {row.finding for row in rows}'
    view_shows mpi-peers 'row(rank=2, peer=1, messages=0).late_sender_time > 0.3'
}

@test "large transfers with no delay are not waiting" {
    on openmpi 2 delays.openmpi {receive,wait_for_one,wait_for_all,synchronous_send,allreduce},33554432,1,1,0 >truth
    local name waited took expressions=()
    while read -r name waited took; do
        expressions+=("total('wait_time', called_by='$name') <= $waited + 0.1 * $took" "total('time', called_by='$name') > 0.001")
    done <truth
    ((${#expressions[@]} == 10))
    view_shows 'mpi-sites --rank 0' "${expressions[@]}"
}

@test "mpi4py loads MPI late and privately, beside a plugin with a stub of its own" {
    [[ ! -v RANKPROF_TEST_OPENMPI ]] || skip "mpi4py is built for the system's MPI"
    on openmpi 2 "$PYTHON" "$OWN/late.py" "$BATS_FILE_TMPDIR/stub_user.so"
    view_shows mpi 'row(function="MPI_Allreduce", calls=2, bytes=160)' 'row(function="MPI_Recv", calls=1, bytes=32)' \
        'not those(function="MPI_Wait")'
    rankprof report results | grep -F 'the MPI in libmpiseq.so'
}

@test "an MPI that is not recognised is left alone, and reported" {
    profiled mpi stub_user
    run -0 rankprof report results --view mpi
    [[ $output == *"calls to the MPI in libmpiseq.so are not counted"* && $output != *MPI_Allreduce* ]]
}

@test "another tool still sees the calls, and its own are not counted; a function that MPI lacks is bridged" {
    # shellcheck disable=SC2016 # the profiled shell expands it
    run -0 on openmpi 1 sh -c 'LD_PRELOAD="$LD_PRELOAD $0" exec oddities newer_if_there' "$BATS_FILE_TMPDIR/tool.so"
    [[ $output == *$'the tool saw MPI_Allreduce\n7'* ]]
    view_shows mpi 'row(function="MPI_Allreduce", calls=1, bytes=4)' 'not those(function="MPI_Barrier")'
}

@test "threads that call MPI at once, and an error handler that jumps out of it" {
    on openmpi 1 oddities threads jump
    view_shows mpi 'row(function="MPI_Irecv", calls=60000, bytes=61 * 20000)' 'row(function="MPI_Barrier", calls=1)'
    view_shows 'mpi-sizes' '{(row.max_size, row.messages) for row in those(function="MPI_Irecv")} == {
        (1, 20000), (16, 20000), (64, 20000)}'
    view_shows mpi-peers 'row(rank=0, peer=0, messages=60000)'
}

@test "calls in a pause are not counted, but their requests are known after it" {
    on openmpi 1 oddities paused
    view_shows mpi 'row(function="MPI_Startall", calls=2, bytes=40)' 'not those(function="MPI_*_init")'
}

@test "a job that is killed in a deadlock keeps the time of that call" {
    OMPI_MCA_odls_base_sigkill_timeout=0 run -137 on openmpi 1 oddities deadlock
    view_shows mpi 'row(function="MPI_Recv", calls=1).time > 0.2'
}

@test "millions of polls are counted exactly, and their time is kept though they are not timed one by one" {
    cpu_time=$(OMPI_MCA_mpi_yield_when_idle=0 on openmpi 1 oddities polls)
    view_shows mpi "0.2 * $cpu_time < row(function='MPI_Iprobe', calls=8000000, wait_time=0).time < 2 * $cpu_time"
}

@test "dense polls keep their exact paths, and the requests that they complete" {
    [[ $(OMPI_MCA_mpi_yield_when_idle=0 on openmpi 1 oddities polls_in_turn) == 100 ]]
    view_shows 'functions --metric mpi_calls' 'row(function="poll_often").inclusive == 200100' \
        'row(function="poll_seldom").inclusive == 100000'
    view_shows mpi 'row(function="MPI_Irecv").bytes == 400'
}

@test "calls before the collector has started do not hide later ones" {
    mpi_tool openmpi mpicc -shared -fPIC -o libearly.so "$OWN/early.c"
    mpi_tool openmpi mpicc -o early "$PWD/libearly.so"
    on openmpi 1 ./early
    view_shows mpi 'row(function="MPI_Barrier").calls in (2, 3)'
}

@test "what MPI allocates to answer the probe is not in the program's heap" {
    mpi_tool mpich mpicc -std=gnu23 -g -o fresh "$OWN/fresh.c"
    PROFILE=mpi,memory on mpich 1 ./fresh
    view_shows mpi-peers 'row(rank=0, peer=0).messages == 20000'
    view_shows 'functions --metric memory_allocated --top all' 'those(function="*MPI_Init")' \
        'not those(function="*MPI_Comm_group")'
}

@test "tiny messages are a finding" {
    on openmpi 1 oddities chatter
    view_shows findings '"MPI_Sendrecv in chatter (oddities.c:" in row(finding="tiny_messages").evidence'
}

@test "every wrapped function has the arguments that mpi.h gives it" {
    printf '%s\n' '#include <mpi.h>' '#include "collector/mpi/functions.h"' \
        '#define ROW(name, arity, shape, mode, large) row name : arity : shape : mode ;' 'MPI_FUNCTIONS(ROW)' >rows.c
    mpi_tool mpich mpicc -E -P -I"$ROOT" rows.c | "$PYTHON" "$OWN/table_holds.py"
}

@test "it imports only names that a program may not use for something else, and compiles for aarch64" {
    nm -D --undefined-only "$PREFIX/lib/rankprof/librankprof-mpi.so" | awk '{ sub(/@.*/, "", $NF); print $NF }' >imported
    grep -x dlsym imported
    run -1 grep -Ev '^(_.*|(str|mem|dl|rankprof_).*|snprintf)$' imported
    clang-22 --target=aarch64-linux-gnu -std=gnu23 -Wall -Wextra -Werror -D_GNU_SOURCE -I"$ROOT" -fsyntax-only \
        "$ROOT"/collector/mpi/*.c
}
