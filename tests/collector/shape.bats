#!/usr/bin/env bats
# What the library and its probes show to a process, and what its signal handler can reach.
load collector

LIBRARIES=("$COLLECTOR" "${COLLECTOR%.so}"-*.so)

names() { awk '{ sub(/@.*/, "", $NF); print $NF }' | LC_ALL=C sort -u | xargs; }

@test "it exports its wrappers, and else only names that begin with rankprof_" {
    expected=(MPI_PCONTROL MPI_Pcontrol _Exit __asan_default_options __poll_chk __sysv_signal _exit bsd_signal
        clock_nanosleep confstr dlclose epoll_pwait epoll_wait mpi_pcontrol mpi_pcontrol_ mpi_pcontrol__ mpi_pcontrol_f08_
        nanosleep pause poll ppoll prctl pselect pthread_create pthread_sigmask select sem_timedwait
        sigaction sigaltstack signal sigprocmask sigset sigsuspend sleep sysv_signal thrd_create usleep)
    diff <(nm -D --defined-only "$COLLECTOR" | grep -Ev ' (A |rankprof_)' | names) - <<<"${expected[*]}"
}

@test "it needs libc alone, and each probe only libc and it" {
    for library in "${LIBRARIES[@]}"; do
        readelf -d "$library" | sed -n "s/.*NEEDED.*\[\(.*\)\]/${library##*/} \1/p"
    done >needed
    grep -x 'librankprof.so libc.so.6' needed
    grep -x 'librankprof-io.so librankprof.so' needed
    run -1 grep -Ev ' ((libc|libdl|libpthread|ld-linux-.*)\.so\.[0-9]|librankprof\.so)$' needed
}

@test "it and the probes import only names that a program may not use for something else" {
    for library in "${LIBRARIES[@]}"; do
        nm -D --undefined-only "$library" | names | tr ' ' '\n' | sed "s/^/${library##*/} /"
    done >imported
    grep -x 'librankprof.so dlsym' imported
    grep -x 'librankprof-io.so dlsym' imported
    # io reads stdin and stdout only in calls in which libc is about to read the same variable.
    run -1 grep -Ev -e ' (_.*|(str|stp|mem|pthread_|dl|program_invocation_|rankprof_).*|getenv|snprintf|malloc|free)$' \
        -e '^librankprof-io.so std(in|out)$' imported
}

@test "a wrapper that has a version of the C library's has every version that the C library has of its name" {
    symbols() { nm -D --defined-only "$@" | awk '$NF ~ /@GLIBC_/ { sub(/@+/, " ", $NF); print $NF }' | LC_ALL=C sort -u; }
    symbols "$(gcc -print-file-name=libc.so.6)" >theirs
    for library in "${LIBRARIES[@]}"; do
        symbols "$library" >ours
        awk 'FILENAME == "ours" { has[$0]; wraps[$1]; next } $1 in wraps && !($0 in has)' ours theirs
        cat ours >>all
    done >missed
    grep '^pause ' all
    diff missed /dev/null
}

@test "the signal handler reaches no allocator, lock or stdio: nothing outside its own files but libunwind" {
    ld -r -o handler.o --whole-archive "$BUILD/collector/libhandler.a" "$BUILD/common/activity.o"
    nm handler.o | grep ' handle$'
    nm -u handler.o | names | tr ' ' '\n' >outside
    run -1 grep -Ev '^(_GLOBAL_OFFSET_TABLE_|__ehdr_start|__libc_stack_end|_r_debug|__stack_chk_fail|__aarch64_.*)$' outside
}

@test "a rank that is not selected has no timer, no handler and no file" {
    [[ -e /proc/self/timers ]] || skip "this kernel does not list timers"
    collect RANKPROF_RANKS=0 cat /proc/self/timers | grep '^signal: 23/'
    rm -r spool
    run -0 collect RANKPROF_RANKS=1-3 cat /proc/self/timers
    [[ -z $output && -z $(ls spool) ]]
    diff <(grep SigCgt /proc/self/status) <(collect RANKPROF_RANKS=1-3 grep SigCgt /proc/self/status)
}
