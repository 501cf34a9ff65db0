#!/usr/bin/env bats
# Large blocks must be exact. The margins for small ones are at least six standard deviations.
load analyses

PROGRAMS=$ROOT/tests/analyses/memory
PATH=$BATS_FILE_TMPDIR:$PATH

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local flags=(-O2 -g -D_GNU_SOURCE -fno-ipa-icf)
    {
        gcc "${flags[@]}" -c "$PROGRAMS/heaps.c"
        gcc -o heaps heaps.o -lm
        gcc -o heaps_jemalloc heaps.o -lm -l:libjemalloc.so.2
        gcc "${flags[@]}" -o heaps_own heaps.o "$PROGRAMS/own_allocator.c" -lm
        gcc "${flags[@]}" -shared -fPIC -o loader.so "$PROGRAMS/loader.c"
        gcc "${flags[@]}" -o host "$PROGRAMS/host.c"
        gfortran -O1 -g -fno-inline -o arrays "$PROGRAMS/arrays.f90"
    } &
    g++ "${flags[@]}" -c "$PROGRAMS/operators.cpp"
    g++ -o operators operators.o
    g++ -o operators_jemalloc operators.o -l:libjemalloc.so.2
    g++ -shared -fPIC -o plugin.so "$PROGRAMS/plugin.cpp"
    g++ "${flags[@]}" -shared -fPIC -o library.so "$PROGRAMS/library.cpp"
    g++ "${flags[@]}" -o pool "$PROGRAMS/pool.cpp"
    wait $!
}

# has FUNCTION ALLOCATED AT_PEAK NEVER_FREED: an expression for view_shows.
has() { echo "[total(c, function='$1') for c in ('allocated', 'at_peak', 'never_freed')] == [$2, $3, $4]"; }

# forms_are_exact COUNT: that many functions allocated 3 MB in two blocks, and kept 1 MB.
forms_are_exact() {
    view_shows memory \
        "[(r.allocated, r.never_freed, r.allocations) for r in those(function='by_*')] == [(3e6, 1e6, 2)] * $1" "${@:2}"
}

operators_are_exact() {
    forms_are_exact 12 'row(function="in_vector").allocated == 4e6' 'row(function="in_vector").never_freed == 0' \
        'within(row(function="in_small_pieces").allocated, 1e9, 0.04)' 'row(function="in_small_pieces").never_freed == 0'
}

summary() { COLUMNS=1000 rankprof report results | tr -s ' \n' ' '; }

@test "every function of the malloc family, with its failures and errno" {
    profiled memory heaps family
    forms_are_exact 8 'row(function="by_calloc").file.endswith("heaps.c")' 'len(rows) == 8'
    profiled memory heaps libc_only
    view_shows memory "$(has by_pvalloc 1e6 1e6 0)" "$(has by_strdup 1e6 0 1e6)"
}

@test "realloc in place, moved, failing, and to nothing" {
    profiled memory heaps resizing
    view_shows memory "$(has first 1e5 0 0)" "$(has second 1e5 0 0)" "$(has by_realloc 9e4 0 0)" \
        "$(has by_reallocarray 8e6 8e6 8e6)" "$(has third 1e6 1e6 0)"
}

@test "the peak is one instant, and not each function's own" {
    profiled memory heaps peaks
    view_shows memory "$(has first 1e7 1e7 0)" "$(has second 4e7 0 0)" "$(has third 3e7 3e7 0)" "$(has fourth 5e6 0 5e6)"
    view_shows 'functions --metric memory_at_peak' 'row(function="main").inclusive == 4e7'
    view_shows 'memory --function third' 'len(rows) == 1' 'rows[0].at_peak_share == 0.75'
}

@test "the summary's line" {
    profiled memory heaps peaks
    summary | grep -F 'Heap peak 38.1 MiB, 75% from third; 81.1 MiB allocated, 4.77 MiB never freed'
    profiled memory heaps_own peaks
    summary | grep 'Heap not measured'
}

@test "all is there after SIGKILL, and the finding near the limit says what holds the memory" {
    run -137 profiled memory heaps killed_at_the_peak
    view_shows memory "$(has first 1e7 0 0)" "$(has second 9e7 5e7 5e7)" "$(has fourth 5e6 5e6 5e6)"
    view_shows resident 'max(r.heap or 0 for r in rows) == 5.5e7'
    "$PYTHON" -c 'import h5py
with h5py.File("results/profile.h5", "r+") as file:
    file["nodes/memory_limit"][0] = file["ranks/max_rss"][0] = 6e7'
    view_shows findings 'row(finding="memory").evidence.count("second (heaps.c:") == 1' \
        '"holds 47.7 MiB" in row(finding="memory").evidence'
}

@test "small blocks are unbiased in a pattern with the sampler's own period" {
    profiled memory heaps periodic
    view_shows memory 'within(row(function="first").allocated, 24576 * 2e5, 0.015)' \
        'within(row(function="first").allocations, 2e5, 0.015)' \
        'within(row(function="second").allocated, 4096 * 2e5, 0.04)' 'within(row(function="second").allocations, 8e5, 0.04)' \
        'within(row(function="third").allocated, 4096 * 2e5, 0.04)' 'total("never_freed") == 0'
}

@test "blocks of all sizes and many live ones are unbiased, and no floating-point flag is raised" {
    sum=$(profiled memory heaps small_blocks)
    view_shows memory "within(row(function='first').allocated, $sum, 0.02)" 'row(function="first").never_freed == 0' \
        'within(row(function="second").never_freed, 1e8, 0.11)' 'within(row(function="second").at_peak, 1e8, 0.11)'
}

@test "processes that allocate little are unbiased together" {
    profiled memory heaps many_short_processes
    view_shows memory 'within(row(function="first").allocated, 4e6, 0.1)' 'row(function="first").at_peak < 4e4'
}

@test "blocks that other threads free, also after their own has ended" {
    profiled memory heaps threads
    view_shows memory 'row(function="first").allocated == 4 * 99900 * 4e4' 'row(function="first").never_freed == 0' \
        'row(function="first").at_peak <= 68 * 4e4' 'row(function="second").allocated == 4e6' \
        'row(function="second").never_freed == 1e6'
    view_shows 'memory --thread 0' 'not those(function="first")'
}

@test "children that exit, exec or are killed leave the peak, and inherited blocks count once" {
    profiled memory heaps processes
    view_shows memory "$(has first 1e7 1e7 1e7)" "$(has second 8.7e7 3e7 8.7e7)" "$(has third 2.5e7 0 2.5e7)" \
        "$(has fourth 2.9e7 0 2.9e7)"
}

@test "a signal handler that allocates" {
    profiled memory timeout 20 heaps handlers
    view_shows memory 'within(row(function="first").allocated, 2.7e9, 0.03)'
}

@test "C++'s new and delete in every form, and after std::bad_alloc" {
    profiled memory operators
    operators_are_exact
}

@test "a pool behind operator new counts once, as what it took from malloc" {
    profiled memory pool
    view_shows memory "$(has main 5e6 5e6 5e6)"
}

@test "Fortran's allocate" {
    profiled memory arrays
    view_shows memory "$(has arrays::set_up 8e6 8e6 8e6)" "$(has arrays::step 4e7 4e6 0)" \
        'row(function="arrays::step").line == 11'
}

@test "jemalloc, linked" {
    profiled memory heaps_jemalloc family
    forms_are_exact 8
    profiled memory operators_jemalloc
    operators_are_exact
}

@test "jemalloc in the user's LD_PRELOAD, which only the memory probe comes before" {
    LD_PRELOAD=libjemalloc.so.2 profiled memory operators
    operators_are_exact
    LD_PRELOAD='libjemalloc.so.2 libm.so.6' profiled memory,io printenv LD_PRELOAD | sed 's|/[^: ]*/||g' >order
    diff order - <<<'librankprof-memory.so:libjemalloc.so.2 libm.so.6:librankprof-io.so:librankprof.so'
}

@test "an allocator that cannot be watched gives a note and the resident size, and no zeros" {
    profiled memory sh -c 'heaps_own peaks; true'
    summary | grep 'Note .*inside the executable'
    view_shows resident 'all(r.heap == "" for r in rows)' 'max(r.resident or 0 for r in rows) > 5e5'
    # shellcheck disable=SC2016 # the profiled shell expands it
    profiled memory sh -c 'LD_PRELOAD=libjemalloc.so.2:$LD_PRELOAD exec heaps peaks'
    summary | grep 'Note .*before rankprof in LD_PRELOAD'
}

@test "sanitizers run as ever, and see their true callers" {
    for sanitizer in address thread; do
        gcc -o sanitized "$BATS_FILE_TMPDIR/heaps.o" -lm -fsanitize=$sanitizer
        # Old sanitizers cannot live with the widest address randomisation.
        run profiled memory setarch --addr-no-randomize ./sanitized peaks
        [[ $sanitizer == thread ]] || [[ $output == *'5000000 byte(s) leaked in 1 allocation'* && $output != *librankprof* ]]
        [[ $sanitizer == address ]] || [[ $status == 0 && -z $output ]]
        summary | grep 'Note .*sanitizer'
    done
}

@test "AddressSanitizer in the user's LD_PRELOAD stays first, as it insists" {
    ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$(gcc -print-file-name=libasan.so) \
        setarch --addr-no-randomize rankprof run --profile=memory,quiet -o results heaps peaks
    summary | grep 'Note .*sanitizer'
}

@test "the collector's own allocations do not show, and those of libraries' constructors do" {
    profiled memory,io,mpi,openmp,wallclock heaps nothing
    view_shows memory 'rows == []'
    LD_PRELOAD=$BATS_FILE_TMPDIR/library.so profiled memory heaps nothing
    view_shows memory "$(has fill_tables 7e6 5e6 1e6)" 'row(function="fill_tables").module == "library.so"'
}

@test "a library that a C program loads keeps its own operator new" {
    cp "$BATS_FILE_TMPDIR/plugin.so" other.so
    [[ $(profiled memory host "$BATS_FILE_TMPDIR/plugin.so" ./other.so | xargs) == '1 1' ]]
    run -0 profiled memory sh -c "LD_PRELOAD=\$LD_PRELOAD:$BATS_FILE_TMPDIR/loader.so exec heaps nothing"
    [[ $output == 1 ]]
}

@test "totals stay exact when the raw file is full" {
    profiled memory env RANKPROF_TASK=small:0:1 RANKPROF_BUDGET=65536 heaps many_paths
    view_shows 'memory --step small' 'total("allocated") == total("at_peak") == total("never_freed") == 4096 * 4e4' \
        'row(function="<truncated>").allocated > 0' 'row(function="first").allocated > 0'
}

@test "resident size over time, through sleeps and with memory that is no heap" {
    read -r full empty mapped < <(profiled memory heaps phases && echo)
    during() { echo "[r for r in rows if r.start <= $1 + 0.2 < r.end]"; }
    view_shows resident 'len(rows) <= 64' \
        "{5.5e7 < r.resident < 7e7 and r.heap // 1e6 == 60 for r in $(during "$full")} == {True}" \
        "{r.resident < 1e7 and r.heap < 1e5 for r in $(during "$empty")} == {True}" \
        "{1.45e8 < r.resident < 1.6e8 and r.heap < 1e5 for r in $(during "$mapped")} == {True}"
    rankprof report results --view resident | grep 'outside the heap'
}

@test "a worker takes no descriptor from under a busy first thread, and reads the size for an idle one" {
    run -137 profiled memory,rate=10 heaps redirecting
    view_shows resident 'sum((r.resident or 0) > 5e7 for r in rows[-5:]) >= 3'
}

@test "memory_leak: what grows to the end, but not what is kept, renewed or taken late" {
    mkdir healthy
    (cd healthy && ! profiled memory heaps holding) 3>&- &
    run -137 profiled memory heaps leaking
    wait $!
    view_shows findings '"third (heaps.c:" in row(finding="memory_leak").evidence'
    view_shows memory 'row(function="third").growing == total("growing") == row(function="third").never_freed'
    cd healthy
    view_shows findings 'not those(finding="memory_leak")'
    view_shows memory 'total("never_freed") == 2e8'
}

@test "allocation_churn: time in the allocator, but not turnover alone" {
    profiled memory,rate=250 heaps churning
    view_shows findings '"first (heaps.c:" in row(finding="allocation_churn").evidence'
    profiled memory,rate=250 heaps computing
    view_shows findings 'not those(finding="allocation_churn")'
}

@test "the probe imports only names that a program may not use for something else" {
    nm -D --undefined-only "$PREFIX/lib/rankprof/librankprof-memory.so" | awk '{ print $NF }' >imported
    grep '^dlsym' imported
    run -1 grep -Ev '^(_|str|mem|dl|rankprof_)' imported
}
