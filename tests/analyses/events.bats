#!/usr/bin/env bats
# EVENT@PERIOD, and `rankprof events`.
load events/events

setup_file() {
    compile_traffic
}

@test "several events at once, in perf's and PAPI's spellings, are each a metric of their call paths" {
    need_papi
    need_breakpoints
    profiled "page-faults@50;perf::MINOR-FAULTS@101;[$(stores_to 0)]@10" "$TRAFFIC" work 5000
    for metric in page-faults perf::MINOR-FAULTS; do
        view_shows "functions --metric $metric" 'within(row(function="fault_often").inclusive, 15000, 0.03)' \
            'within(row(function="fault_seldom").inclusive, 5000, 0.06)' 'within(total("exclusive"), 20000, 0.02)'
    done
    view_shows "functions --metric $(stores_to 0)" 'row(function="store_often").exclusive == 1500' \
        'row(function="store_seldom").exclusive == 500' 'row(function="main").inclusive == 2000'
    view_shows events 'len(rows) == 3' 'row(event="mem:*").samples == 200' 'row(event="mem:*").label == "store_often"' \
        'row(event="page-faults").counted_share == 1'
}

@test "a frequency's weights are the counts, whatever periods the kernel chose" {
    need_event page-faults
    profiled "[page-faults:u]@f2000" "$TRAFFIC" work 10000
    view_shows events 'within(row(event="page-faults:u").count, 40000, 0.01)' 'rows[0].samples >= 10'
}

@test "what no sample stands for is <unsampled>, and the total is still right" {
    need_event page-faults
    profiled page-faults@15000 "$TRAFFIC" work 5000
    view_shows 'functions --metric page-faults' 'within(row(function="<unsampled>").exclusive, 5000, 0.05)' \
        'row(function="main").inclusive == 15000'
}

@test "events under a blocked signal are not given to the code that unblocks it" {
    need_breakpoints
    profiled "[$(stores_to 0)]@10" "$TRAFFIC" blocks_signals 500
    view_shows "functions --metric $(stores_to 0)" 'row(function="<unsampled>").exclusive == 1500' \
        'row(function="store_seldom").exclusive == 500'
}

@test "threads and forked children are sampled" {
    need_breakpoints
    profiled "[$(stores_to 0)]@10" "$TRAFFIC" family 200
    view_shows "functions --metric $(stores_to 0)" 'row(function="store_seldom").exclusive == 1400' \
        'row(function="store_in_thread").inclusive == 400'
    rankprof report results | grep -E '^Events +mem:.* 1,400, 100% in store_seldom$'
}

@test "a signal just after a fork does not reach for the parent's events" {
    need_event page-faults
    gcc -std=gnu23 -D_GNU_SOURCE -pthread -o early_signal "$ROOT/tests/analyses/events/early_signal.c" -ldl
    profiled page-faults@100 ./early_signal
    profiled 'counters=[page-faults:u]' ./early_signal
}

@test "samples survive SIGKILL" {
    need_event page-faults
    run -137 profiled page-faults@50 "$TRAFFIC" killed 2000
    view_shows events 'within(rows[0].count, 8000, 0.04)'
}

@test "no event interrupts a raw sleep, and one that would is left out by name" {
    need_breakpoints
    run -0 profiled "page-faults@1;[$(stores_to 0)]@1;task-clock@f5000;context-switches@1;[page-faults:k]@1" \
        "$TRAFFIC" sleeps 500
    [[ -z $output ]]
    view_shows events 'len(rows) == 3' 'row(event="page-faults").samples > 400'
    notes | grep -x "not sampled, since .* interrupt the program's system calls: context-switches, page-faults:k"
}

@test "a program that takes SIGURG gets no sample's signal, and is still sampled" {
    need_event page-faults
    run -0 profiled page-faults@50 "$TRAFFIC" takes_sigurg 2000
    [[ $output == "0 signals" ]]
    view_shows 'functions --metric page-faults' 'within(row(function="fault_often").inclusive, 6000, 0.04)'
}

@test "a clock's time in the kernel is not given to the next function" {
    need_event task-clock
    profiled task-clock@f2000 "$TRAFFIC" phases 80 >seconds
    read -r reading _ spinning <seconds
    view_shows 'functions --metric task-clock' "0.6 < row(function='spin').inclusive / $spinning < 1.4" \
        "row(function='<unsampled>').exclusive > 0.8 * $reading"
}

@test "an event's signals are not taken for those of CPU time above the tick" {
    need_event page-faults
    profiled rate=1000,page-faults@5 "$TRAFFIC" churns 200
    view_shows ranks 'rows[0].samples < 1100 * rows[0].cpu_time'
    view_shows events 'rows[0].samples > 300'
}

@test "a tiny period is held to the site's max_rate, and loses no count" {
    need_event page-faults
    # As a scheduler's hook plans it.
    plan=$("$PLANNER" sample 200 page-faults@1)
    profiled page-faults@1 env RANKPROF_EVENTS="$plan" "$TRAFFIC" work 20000
    elapsed=$(rankprof report results --view ranks --format csv | awk -F, 'NR == 2 { print $3 }')
    view_shows events "10 < rows[0].samples < 60 + 200 * $elapsed" 'within(rows[0].count, 80000, 0.03)'
    notes | grep '^page-faults came too often for its period'
}

@test "the collector's own page faults are not the program's" {
    need_event page-faults
    profiled page-faults@1 "$PYTHON" -c 'import decimal'
    view_shows events 'rows[0].sampled_share > 0.97'
}

@test "an event that does not exist is named, with the nearest, and the rest goes on" {
    need_event page-faults
    run -0 rankprof run --profile='page-fault@10;minor-faults@100' -o results "$TRAFFIC" work 500
    notes | grep '(the nearest is page-faults): page-fault$'
    view_shows events '[row.event for row in rows] == ["minor-faults"]'
}

@test "a code from another kind of processor is not used, and a generic one is" {
    need_event page-faults
    profiled page-faults@50 env RANKPROF_EVENTS='P1|10000;ERAW|9|0;S4|192|0|0|0|0;T0|1;Efaults|50|0;S1|2|0|0|0|0;T1|1;' \
        "$TRAFFIC" work 500
    notes | grep '^RAW was not measured: .*another kind of processor'
    view_shows events '[row.event for row in rows] == ["faults"]' 'within(rows[0].count, 2000, 0.1)'
}

@test "a preset that is a weighted sum is sampled term by term" {
    need_breakpoints
    first=$(stores_to 0 | cut -d: -f2 | cut -d/ -f1)
    profiled page-faults@50 env "RANKPROF_EVENTS=P0|10000;ESUM|20|0;S5|0|$((first))|8|2|0;T0|1;S5|0|$((first + 8))|8|2|0;T1|4;" \
        "$TRAFFIC" work 2000
    view_shows 'functions --metric SUM' 'row(function="store_often").exclusive == 600' \
        'row(function="store_seldom").exclusive == 200 + 4 * 200'
}

@test "rankprof events lists what starts, and why the rest does not" {
    need_event page-faults
    rankprof events --all >listed
    grep -E '^page-faults +count, sample ' listed
    grep -E '^rusage::waits +count  ' listed
    grep -A1 '^Not sampled, since the kernel keeps only its total:$' listed | grep rusage::waits
    # perf is the judge of whether this machine has counters.
    if [[ $(perf stat -e instructions:u true 2>&1) == *"not supported"* ]]; then
        grep -A1 '^Not available, since the node has no hardware counters' listed | grep -w instructions
        run -1 grep -E '^(PAPI_|instructions)' listed
    else
        grep -E '^instructions +count' listed
    fi
    run -1 rankprof events '[nonesuch:u]@f200'
    [[ $output == "nonesuch:u"*"not available, since"* ]]
}

@test "presets have the codes of Intel's and AMD's manuals" {
    need_papi
    [[ $(uname -m) == x86_64 ]] || skip "libpfm knows these processors on x86-64 only"
    terms() { LIBPFM_FORCE_PMU=$1 rankprof events "$2" | sed -n 's/ x type=4 config=\(.*\), in user mode$/*\1/p' | xargs; }
    [[ $(terms skx PAPI_DP_OPS) == "+1*0x1c7 +2*0x4c7 +4*0x10c7 +8*0x40c7" ]]
    [[ $(terms skx PAPI_BR_TKN) == "+1*0x1c4 -1*0x10c4" ]]
    [[ $(terms icx papi_ld_ins) == "+1*0x81d0" ]]
    [[ $(terms amd64_fam19h_zen3 PAPI_TOT_CYC) == "+1*0x76" ]]
}

@test "without PAPI, perf's events are still planned" {
    need_event page-faults
    run -0 "$BUILD/tests/analyses/events/without_papi" sample 100 page-faults@7 PAPI_TOT_CYC@f20
    [[ $output == *";Epage-faults|7|0;S1|2|"*"built without PAPI: PAPI_TOT_CYC;" ]]
}

@test "neither the command nor a probe needs PAPI, and the probes import no name that a program may use" {
    probes=("$PREFIX"/lib/rankprof/librankprof-{events,counters}.so)
    readelf -d "$PREFIX/bin/rankprof" "${probes[@]}" | grep NEEDED >needed
    run -1 grep -E 'papi|pfm' needed
    nm -D --undefined-only "${probes[@]}" | awk 'NF == 2 { sub(/@.*/, "", $2); print $2 }' >imported
    grep -x rankprof_ledger_entry imported
    run -1 grep -Ev '^(_.*|rankprof_.*|dl.*|getenv)$' imported
}

@test "hardware: instructions go to their call path, also at a period of 1" {
    need_event instructions
    for period in 1000003 1; do
        profiled "instructions@$period" "$TRAFFIC" spins 200
        view_shows 'functions --metric instructions' 'row(function="spin").inclusive_share > 0.8' 'total("exclusive") > 1e7'
    done
}
