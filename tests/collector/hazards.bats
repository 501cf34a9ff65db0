#!/usr/bin/env bats
# Each case runs unprofiled, at the default rate, at the highest, and with every analysis.
# shellcheck disable=SC2034 # collector.bash reads RATES and LAUNCH
load collector

@test "locks: a sample inside malloc" {
    hazard in_malloc
}

@test "locks: a sample inside dlopen or dlclose" {
    hazard in_dlopen
}

@test "locks: a sample inside dl_iterate_phdr or backtrace" {
    hazard in_dl_iterate_phdr
}

@test "locks: first use of thread-local storage" {
    hazard in_first_use_of_thread_storage
}

@test "locks: a tool that wraps open and mmap, and an allocator that calls our wrappers as it starts" {
    compile gcc rival.so rival_tool.c -shared -fPIC -fno-builtin -pthread
    # shellcheck disable=SC2016 # the profiled shell expands it
    for order in '$LD_PRELOAD ./rival.so' './rival.so $LD_PRELOAD'; do
        harmless 0 sh -c "LD_PRELOAD=\"$order\" exec \"\$0\" in_dlopen" "$HAZARDS"
        profiles_show 'near(inclusive("marked_work"), 0.2)'
    done
}

@test "unwinder: generated code with no tables and a junk frame pointer" {
    harmless 0 "$HAZARDS" generated_code
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'near(inclusive("<truncated>"), 0.2)'
}

@test "unwinder: a table that points at junk gives no false caller" {
    harmless 0 "$HAZARDS" wrong_unwind_table
    profiles_show 'near(inclusive("junk_loop"), 0.2)' 'near(inclusive("main"), 0.2)'
}

@test "unwinder: a library is unloaded and another loaded at its address" {
    harmless 0 "$HAZARDS" library_replaced
    profiles_show 'near(inclusive("alpha_work"), 0.2)' 'near(inclusive("beta_work"), 0.2)' 'share("main") > 0.9'
}

@test "unwinder: the same, by a dlclose that passes our wrapper by" {
    harmless 0 "$HAZARDS" library_replaced_past_the_wrapper
    profiles_show 'near(inclusive("alpha_work"), 0.2)' 'near(inclusive("beta_work"), 0.2)'
}

@test "unwinder: a library loaded by a relative path is named after a chdir" {
    harmless 0 "$HAZARDS" library_by_relative_path
    profiles_show 'near(inclusive("alpha_work"), 0.2)'
}

@test "unwinder: a library's destructors, whose caller has no table" {
    [[ $(uname -m) == x86_64 ]] || skip "that caller is recognised on x86-64 only"
    compile gcc destructor.so destructor.c -shared -fPIC
    # shellcheck disable=SC2016 # the profiled shell expands it
    harmless 0 sh -c 'LD_PRELOAD="$LD_PRELOAD ./destructor.so" exec /bin/true'
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'share("<truncated>") < 0.05'
}

@test "unwinder: the page faults of a library's first and last code, which has no table" {
    [[ $(uname -m) == x86_64 ]] || skip "that code is recognised on x86-64 only"
    need_perf_events
    collect RANKPROF_RATE=10000 "$HAZARDS" library_churn
    raw_shows 'cpu_time > 0.9' 'truncated < 0.012'
}

@test "unwinder: coroutine stacks" {
    harmless 0 "$HAZARDS" coroutines
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'near(inclusive("coroutine_body"), 0.2)'
}

@test "unwinder: recursion 1,000 deep reaches the root" {
    hazard recursion 1000
}

@test "unwinder: recursion past the depth limit goes under <truncated>" {
    harmless 0 "$HAZARDS" recursion 100000
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'near(inclusive("<truncated>"), 0.2)' 'near(total, 0.2)'
}

@test "unwinder: huge, realigned and dynamic frames, under libc" {
    hazard odd_frames
}

@test "unwinder: through the program's signal handler" {
    hazard in_signal_handler
}

@test "signals: no EINTR or early return from poll, select, epoll_wait, nanosleep or sem_timedwait" {
    hazard sleeps_between_work
}

@test "signals: on an old kernel, whose timers can interrupt a sleep, those calls are shielded" {
    LAUNCH=(setarch --uname-2.6)
    hazard sleeps_under_stray_signals
}

@test "signals: the program uses SIGPROF" {
    hazard own_sigprof
}

@test "signals: the program is built with -pg" {
    compile gcc marked marked.c -pg
    harmless 0 ./marked
    profiles_show 'near(inclusive("marked_work"), 0.2)'
    [[ -s gmon.out ]]
}

@test "signals: all handlers are reset" {
    hazard all_handlers_reset
}

@test "signals: all handlers are reset past libc, which costs only the samples" {
    harmless 0 "$HAZARDS" all_handlers_reset_past_libc
    profiles_show 'near(inclusive("<unsampled>"), 0.2)'
}

@test "signals: a handler for every signal gets only the program's own" {
    hazard all_signals_handled
}

@test "signals: the same, set by sigset, bsd_signal and sysv_signal" {
    for call in sigset bsd_signal sysv_signal; do
        hazard all_signals_handled_by_old_calls $call
    done
}

@test "signals: threads that block all signals are still sampled" {
    hazard all_signals_blocked
}

@test "signals: time with all blocked past libc is <unsampled>, and no neighbour's" {
    harmless 0 "$HAZARDS" all_signals_blocked_past_libc
    profiles_show 'near(inclusive("<unsampled>"), 0.2)' 'near(inclusive("marked_work"), 0.2)'
}

@test "signals: sigwait on all of them" {
    hazard sigwait_on_all
}

@test "signals: signalfd on all of them" {
    hazard signalfd_on_all
}

@test "signals: a tiny thread stack, nearly full" {
    hazard tiny_thread_stack
}

@test "signals: a tiny alternate stack" {
    hazard tiny_alternate_stack
}

@test "signals: a handler that fills its alternate stack" {
    harmless 0 "$HAZARDS" full_alternate_stack
    profiles_show 'near(inclusive("marked_work"), 0.2)'
}

@test "signals: no sample lands on an alternate stack that is kept for crashes" {
    hazard alternate_stack_for_crashes_only
}

@test "signals: a large handler asks for an alternate stack that it does not have" {
    hazard large_handler_with_no_alternate_stack
}

@test "signals: longjmp out of a handler on the alternate stack" {
    hazard jump_out_of_handler
}

@test "signals: a signal that is raised to get onto a new stack" {
    hazard signal_to_reach_a_new_stack
}

@test "signals: SIGSEGV, SIGKILL and our second signal kill as ever, and the samples stay" {
    for signal in SEGV KILL STKFLT; do
        harmless $((128 + $(kill -l $signal))) "$HAZARDS" death_by_signal "$(kill -l $signal)"
        profiles_show 'near(inclusive("marked_work"), 0.2)'
    done
}

@test "signals: the program traps on inexact floating-point results" {
    compile gcc traps traps.c -lm
    harmless 0 ./traps
}

@test "fork: children are sampled" {
    hazard forked_children
}

@test "fork: a slow fork ends" {
    hazard slow_fork
}

@test "fork: beside threads that are being sampled" {
    hazard fork_beside_threads
}

@test "fork: in a handler, which returns in the child to a wrapper that it interrupted" {
    harmless 0 "$HAZARDS" fork_in_handler
}

@test "exec: no signal is left to kill the new program, and no time is counted twice" {
    harmless 0 "$HAZARDS" exec_chain 10
    # Each program's time after its last sample cannot be told from the next one's loading.
    profiles_show '0.1 < inclusive("marked_work") < 0.21' '0.15 < total < 0.3'
}

@test "fork: vfork and posix_spawn share the parent's memory" {
    hazard vfork_and_spawn
}

@test "the collector starts no thread and no child" {
    hazard no_other_thread_or_child
}

@test "threads: C11, pthread_exit, cancellation, and outliving the first" {
    hazard threads_ending_every_way
}

@test "threads: one that is cancelled during a sample still gives up its locks" {
    harmless 0 "$HAZARDS" cancelled_in_a_sample
}

@test "exit: with threads running, and work in an exit handler" {
    harmless 3 "$HAZARDS" exit_with_threads_running
    profiles_show 'near(inclusive("marked_work"), 0.2)'
}

@test "descriptors: the collector holds none" {
    hazard descriptor_numbers
}

@test "descriptors: all are closed and their numbers reused, standard error's too" {
    hazard descriptors_closed_and_reused
}

@test "descriptors: more threads than RLIMIT_NOFILE" {
    harmless 0 "$HAZARDS" more_threads_than_descriptors
    profiles_show 'near(total, 0.2)' 'share("marked_work") > 0.4'
}

@test "loading: our libraries are out of the program's sight" {
    hazard own_copies_of_our_libraries
}

@test "loading: a script leaves the probes in LD_PRELOAD, and takes the collector out" {
    # shellcheck disable=SC2016 # the profiled shell expands it
    harmless 0 sh -c 'LD_PRELOAD=${LD_PRELOAD%"$1"} exec "$0" plain_work 1' "$HAZARDS" "$COLLECTOR"
}

@test "loading: a sandbox that refuses perf events and process_vm_readv" {
    hazard in_sandbox "$HAZARDS" in_dlopen
    rankprof report rate-10000 | grep 'perf events were refused'
    rankprof report rate-200 >summary
    run -1 grep 'shut itself' summary
}

@test "loading: a program whose own sandbox kills for any unforeseen system call" {
    harmless 0 "$HAZARDS" own_sandbox
    profiles_show 'near(inclusive("marked_work"), 0.2)'
    rankprof report rate-200 | grep 'shut itself in a sandbox'
}

@test "loading: the program defines names of libc" {
    compile gcc marked marked.c "$SOURCES/namesakes.c" -rdynamic
    harmless 0 ./marked
    profiles_show 'near(inclusive("marked_work"), 0.2)'
}

@test "loading: a shared AddressSanitizer, and ThreadSanitizer" {
    for sanitizer in address thread; do
        compile gcc marked marked.c -fsanitize=$sanitizer
        # Old sanitizers cannot live with the widest address randomisation.
        harmless 0 setarch --addr-no-randomize ./marked
        profiles_show 'near(inclusive("marked_work"), 0.2)'
    done
}

@test "loading: valgrind finds no error of ours" {
    RATES=(10000 "${ANALYSES[@]}")
    harmless 0 valgrind -q --error-exitcode=9 "$HAZARDS" plain_work 50
}

@test "loading: a program that is not position-independent, has no build id, and is run by the loader" {
    compile gcc marked marked.c -no-pie -Wl,--build-id=none
    harmless 0 "$(readelf -l marked | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./marked
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'share("main") > 0.9'
}

@test "loading: a static program runs as ever, and its time is <unsampled>" {
    compile gcc marked marked.c -static
    harmless 0 sh -c './marked; true'
    profiles_show 'near(inclusive("<unsampled>"), 0.2)'
}

@test "loading: a setuid program runs as ever, and its time is <unsampled>" {
    ((EUID == 0)) || skip "only root can make a program that is another user's"
    compile gcc marked marked.c
    chown nobody marked
    chmod u+s marked
    harmless 0 sh -c './marked; true'
    profiles_show 'near(inclusive("<unsampled>"), 0.2)'
}

@test "loading: without libunwind the innermost frames are kept, and the report says why" {
    mkdir libraries
    touch libraries/libunwind-{x86_64,aarch64}.so.8
    LAUNCH=(env LD_LIBRARY_PATH="$PWD/libraries")
    harmless 0 "$HAZARDS" own_copies_of_our_libraries
    profiles_show 'near(inclusive("marked_work"), 0.2)' 'share("<truncated>") > 0.8'
    rankprof report rate-200 | grep 'libunwind could not be loaded'
}
