#!/usr/bin/env bats
# The counters analysis. Scaling and the formulas' arithmetic are in tests/unit/events_test.c.
load events/events

HERE=$ROOT/tests/analyses/counters

setup_file() {
    compile_traffic
    cd "$BATS_FILE_TMPDIR" || return
    gcc -std=gnu23 -D_GNU_SOURCE -shared -fPIC -o hardware_double.so "$HERE/hardware_double.c" -ldl
    rankprof run --profile=counters=software,rate=1000,quiet -o spinning "$TRAFFIC" spins 250
}

# plan_on PROCESSOR: the plan of the default set on a node with that processor's counters.
plan_on() {
    LIBPFM_FORCE_PMU=$1 LD_PRELOAD=$BATS_FILE_TMPDIR/hardware_double.so "$PLANNER" count "$("$BUILD/tests/analyses/counters/expand" counters)"
}

# made_up COUNTED EVENT=COUNT...: results/ becomes a busy run on an Ice Lake that counted these.
made_up() {
    need_papi
    [[ $(uname -m) == x86_64 ]] || skip "libpfm knows that processor on x86-64 only"
    rm -rf results
    cp -r "$BATS_FILE_TMPDIR/spinning" results
    "$PYTHON" "$HERE/made_up.py" results/profile.h5 "$(plan_on icx | tr ';' '\n' | sed -n 's/^F//p' | tr '\n' ';')" "$@"
}

findings() {
    rankprof report results --view findings --format csv | cut -d, -f1 | grep -E '_(misses|ipc|vectorisation|faults)$' | xargs
}

@test "counts are exact for each thread, and for forked children" {
    need_breakpoints
    profiled "counters=[$(stores_to 0)]" "$TRAFFIC" family 201
    view_shows counter-threads "[getattr(row, '$(stores_to 0)') for row in rows] == [201, 6 * 201]"
    view_shows 'counters --thread 0' 'rows[0].value == 201' 'rows[0].multiplexed == 0'
}

@test "OpenMP's workers, which never end, have all their counts" {
    need_event page-faults
    gcc -std=gnu23 -D_GNU_SOURCE -O2 -fopenmp -o workers "$HERE/workers.c"
    OMP_WAIT_POLICY=passive profiled 'counters=[software,page-faults:u],rate=1' ./workers
    for column in page_faults page-faults:u; do
        view_shows counter-threads "[getattr(row, '$column') // 300 for row in rows if row.thread] in ([2, 3], [3, 2])"
    done
}

@test "each rank has its counts, and the view their spread" {
    need_breakpoints
    profiled "counters=[software,$(stores_to 1)]" mpirun -n 2 --mca mpi_yield_when_idle 1 "$TRAFFIC" uneven 1000
    view_shows counter-ranks 'within(row(rank=0).page_faults, 4000, 0.1)' 'within(row(rank=1).page_faults, 8000, 0.1)'
    view_shows counters 'row(name="mem:*").value == 300' 'row(name="mem:*").mean == 150' \
        '(row(name="mem:*").min_rank, row(name="mem:*").max, row(name="mem:*").max_rank) == (0, 200, 1)'
}

@test "perf's counts agree with the kernel's other books, also where reading takes a nap" {
    need_papi
    need_event page-faults
    profiled 'counters=[software,perf::PAGE-FAULTS,task-clock:u]' "$TRAFFIC" work 5000
    view_shows counters 'within(row(name="perf::PAGE-FAULTS").value, 20000, 0.01)' \
        'within(row(name="page_faults").value, row(name="perf::PAGE-FAULTS").value, 0.002)' \
        'row(name="rusage::waits").value < 10'
    view_shows counter-ranks '0.8 < getattr(rows[0], "task-clock:u") / 1e9 / rows[0].cpu_time < 1.5'
}

@test "nothing is counted or sampled in a pause" {
    need_breakpoints
    profiled "counters=[software,task-clock:u,$(stores_to 0)],[$(stores_to 0)]@10" "$TRAFFIC" pauses 100
    view_shows counters 'row(name="mem:*").value == 300' 'row(name="page_faults").value < 300' \
        'row(name="task-clock:u").value < 0.1e9'
    view_shows events 'rows[0].count == 300' 'rows[0].label == "store_seldom"'
}

@test "counts survive SIGKILL" {
    need_breakpoints
    run -137 profiled "counters=[software,$(stores_to 0),task-clock:u]" "$TRAFFIC" killed 2000
    view_shows counters 'row(name="mem:*").value == 800' 'within(row(name="page_faults").value, 8000, 0.04)' \
        'row(name="task-clock:u").value > 0.08e9'
}

@test "an event that finds no room or does not exist is named, and the rest goes on" {
    need_breakpoints
    [[ $(uname -m) == x86_64 ]] || skip "only x86-64 is known to have four breakpoints"
    profiled "counters=[$(for i in 0 1 2 3 4; do printf '%s,' "$(stores_to $i)"; done)PAPI_NONESUCH]" "$TRAFFIC" work 100
    notes | grep "^$(stores_to 4) was not counted in some threads: .*breakpoints were all taken"
    notes | grep '^not counted, since .*: PAPI_NONESUCH$'
    view_shows counters '[row.value for row in rows] == [40, 10, 0, 0]'
}

@test "the default set works on any node, and names what the node lacks" {
    profiled counters "$TRAFFIC" work 500
    view_shows counters 'within(row(name="page_faults").value, 2000, 0.1)'
    if rankprof events instructions; then
        view_shows counters '0 < row(name="ipc").value < 10'
    else
        notes | grep '^not counted, since .*: instructions.*So there is no ipc'
        view_shows counters 'not those(name="ipc")'
    fi
}

@test "a site's formulas extend a shipped set, and travel with the profile" {
    need_breakpoints
    site "counters \"software\" {
        include = {software}
        events = {minor-faults}
        metric \"second_share\" {
            unit = share
            formula = {\"PAPI_NONESUCH / 2\", \"[$(stores_to 1)] / [$(stores_to 0)]\"}
        }
        metric \"left\" { formula = \"100 * (1 - second_share)\" }
    }"
    profiled counters=software "$TRAFFIC" work 1000
    site ''
    view_shows counters 'row(name="second_share").value == 0.25' 'row(name="left").value == 75' \
        'row(name="minor-faults").value > 4000' 'row(name="page_faults").formula.startswith("rusage::")'
    [[ -z $(notes) ]]
}

@test "a misspelt set is refused at submission" {
    site 'counters "ours" { events = {"PAPI_L2_TCM", "PAPI_L2_TCA"} }'
    run -2 rankprof admit --profile=counters=cahce
    [[ $output == *"unknown counter set 'cahce'; did you mean 'cache'?" ]]
    run -2 rankprof run --profile=counters=nonesuch touch ran
    [[ $output == *"the sets are default, ipc, "*", ours" && ! -e ran ]]
    rankprof admit --profile='counters=Ours+page-faults@9' | grep -x 'profile=counters=Ours,page-faults@9'
}

@test "a program that uses PAPI itself gets its own counts" {
    need_papi
    need_event page-faults
    # shellcheck disable=SC2046 # words
    gcc -std=gnu23 -D_GNU_SOURCE -O2 -o own_papi "$HERE/own_papi.c" $(pkg-config --cflags --libs papi)
    ./own_papi || skip "PAPI cannot count page faults here"
    faults=$(profiled 'counters=[default,perf::PAGE-FAULTS],perf::PAGE-FAULTS@100' ./own_papi)
    ((faults >= 1000 && faults < 1100))
    view_shows counters 'row(name="perf::PAGE-FAULTS").value > 1000'
}

@test "each shipped metric has a formula for Intel's and AMD's servers, but those that they cannot count" {
    need_papi
    [[ $(uname -m) == x86_64 ]] || skip "libpfm knows these processors on x86-64 only"
    for processor in skx icx spr amd64_fam19h_zen4; do
        [[ $(plan_on "$processor") == *";Fvector_share|"* ]]
        [[ $(plan_on "$processor") != *"no "@(ipc|flop|branch|llc_m|memory)* ]]
    done
    [[ $(plan_on amd64_fam19h_zen3) == *"So there is no vector_share;" ]]
    [[ $(plan_on skx) != *";N"* ]]
}

HEALTHY=(instructions=2e9 cycles=1e9 PAPI_DP_OPS=1e9 PAPI_SP_OPS=0 FP_ARITH_INST_RETIRED:VECTOR=3e8
    FP_ARITH_INST_RETIRED:SCALAR=1e8 L1-dcache-loads=5e8 L1-dcache-load-misses=25e6 branches=2e8 branch-misses=2e6
    LONGEST_LAT_CACHE:MISS=1e6)

@test "made-up counts: the shipped formulas, marked as multiplexed" {
    made_up 0.25 "${HEALTHY[@]}"
    elapsed=$(rankprof report results --view ranks --format csv | awk -F, 'NR == 2 { print $3 }')
    view_shows counters 'row(name="ipc").value == 2' 'row(name="vector_share").value == 0.75' \
        'row(name="l1_hit_rate").value == 0.95' 'row(name="branch_miss_rate").value == 0.01' \
        "within(row(name='flop_rate').value, 1e9 / $elapsed, 1e-6)" \
        "within(row(name='memory_traffic').value, 64e6 / $elapsed, 1e-6)" 'row(name="l2_hit_rate").value == ""' \
        'row(name="ipc").multiplexed == 1' 'within(row(name="ipc").counted_share, 0.25, 1e-6)'
    rankprof report results --view counters | grep -E '^ipc +~2.00 +25.0% '
    rankprof report results | grep -E '^Counters +IPC 2.00, [0-9.]+ [MG]FLOP/s, vector 75.0%, memory .* \(multiplexed\)$'
    [[ -z $(findings) ]]
}

@test "made-up counts: a share that multiplexing has put out of bounds is absent, or if barely, bounded" {
    made_up 0.5 L1-dcache-loads=100 L1-dcache-load-misses=102 branches=100 branch-misses=150
    view_shows counters 'row(name="l1_hit_rate").value == 0' 'row(name="branch_miss_rate").value == ""'
}

@test "made-up counts: each finding has its own cause" {
    made_up 1 instructions=4e8 cycles=1e9 LONGEST_LAT_CACHE:MISS=2e7
    [[ $(findings) == cache_misses ]]
    made_up 1 instructions=4e8 cycles=1e9 LONGEST_LAT_CACHE:MISS=1e4
    [[ $(findings) == low_ipc ]]
    made_up 1 instructions=4e8 cycles=1e9 branch-misses=3e7
    [[ $(findings) == branch_misses ]]
    made_up 1 instructions=2e9 cycles=1e9 PAPI_DP_OPS=1e9 PAPI_SP_OPS=0 FP_ARITH_INST_RETIRED:{VECTOR=1e6,SCALAR=1e9}
    [[ $(findings) == little_vectorisation ]]
}

@test "an event that one rank lacks has no total" {
    profiled counters=software mpirun -n 2 --mca mpi_yield_when_idle 1 "$TRAFFIC" spins 20
    "$PYTHON" "$HERE/made_up.py" results/profile.h5 'ipc|number|instructions / cycles' 1 cycles=10 1:instructions=30
    view_shows counters 'row(name="cycles").value == 20' 'row(name="instructions").value == ""' \
        'row(name="ipc").value == ""' 'row(name="ipc").max == 3'
}

@test "a storm of page faults is found and placed, in place of the kernel finding" {
    need_event page-faults
    profiled counters=software,page-faults@1000,rate=250 "$TRAFFIC" churns 400
    view_shows findings '"of them are in fault (traffic.c:" in row(finding="page_faults").evidence' 'not those(finding="kernel")'
}

@test "hardware: instructions agree with perf stat, also when multiplexed" {
    need_event instructions
    command=(awk 'BEGIN { for (i = 0; i < 1e7; i++) sum += i }')
    expected=$(perf stat -x, -e instructions:u "${command[@]}" 2>&1 | awk -F, '$1 + 0 { print $1; exit }')
    profiled counters=ipc "${command[@]}"
    view_shows counters "within(row(name='instructions').value, $expected, 0.02)"
    profiled counters "${command[@]}"
    view_shows counters "within(row(name='instructions').value, $expected, 0.15)"
}
