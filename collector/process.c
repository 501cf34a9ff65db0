#include "collector/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collector/arena.h"
#include "collector/gate.h"
#include "collector/libunwind_load.h"
#include "collector/meter.h"
#include "collector/modules.h"
#include "collector/next.h"
#include "collector/probes.h"
#include "collector/signals.h"
#include "collector/slots.h"
#include "collector/spool.h"
#include "collector/timers.h"
#include "collector/totals.h"
#include "collector/turns.h"
#include "collector/wrap_threads.h"

/* With no limit the kernel keeps other mappings far further from the first thread's stack than this. */
#define FIRST_STACK_MAX (UINT64_C(4) << 30)

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51 /* glibc 2.28 lacks the name */
#endif

extern void *__libc_stack_end __attribute__((visibility("default")));

/* Without a library's handle these last as long as the process, and the exit handler runs after every
 * destructor. Their public forms also have names that a program might use for something else. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *library);
int __cxa_at_quick_exit(void (*handler)(void *), void *library);
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *library);

static THREAD_LOCAL struct {
    uint64_t mask;
    bool holds_gate;
} forking;

static uint64_t setting(const char *name, uint64_t fallback, uint64_t most)
{
    const char *text = getenv(name);
    uint64_t value = text ? strtoull(text, nullptr, 10) : 0;
    return value ? MIN(value, most) : fallback;
}

static bool timers_interrupt(void)
{
    struct utsname system = {};
    SYS(uname, &system);
    char *minor;
    long major = strtol(system.release, &minor, 10);
    return LINUX_VERSION(major, strtol(minor + 1, nullptr, 10)) < ARCH_SAFE_TIMERS_SINCE;
}

static void learn_machine(uint32_t rate)
{
    struct timespec tick = {};
    SYS(clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    process.tick = sys_nanoseconds(tick);
    process.period = NS_PER_SECOND / rate;
    process.signal_frame = MAX(getauxval(AT_MINSIGSTKSZ), ARCH_SIGNAL_FRAME);
    process.timers_interrupt = timers_interrupt();
    sys_page_size = getauxval(AT_PAGESZ);
    modules_init(getauxval(AT_PHDR));
    record_init(MAX(process.period, process.tick));
}

static struct stack_bounds first_stack(void)
{
    uintptr_t top = ((uintptr_t)__libc_stack_end | (SYS_PAGE - 1)) + 1 - 7;
    return (struct stack_bounds){top - MIN(sys_limit(RLIMIT_STACK), FIRST_STACK_MAX), top};
}

/* After exec the process finds its own slot again, and so its books. */
static void begin_first_thread(struct thread *thread, bool may_have_slot)
{
    static struct raw_file_slot private_books;
    thread->tid = process.pid = (int)SYS(getpid);
    slots_begin_process(process.pid);
    struct raw_file_slot *slot = may_have_slot ? slots_release_threads() : nullptr;
    bool is_new = !slot;
    if (is_new)
        slot = slots_claim(process.pid);
    process.books = slot ? slot : &private_books;
    if (is_new)
        totals_begin_process();
    else if (EXCHANGE(&slot->withdrawn, 0))
        ADD(&arena.header->withdrawn, -1);
    thread_begin(thread, slot);
}

/* With a signal pending an old kernel starts fork again, and a slow one would never end. */
static void before_fork(void)
{
    /* A shell is seldom sampled, and may be killed. */
    if (process.pid)
        meter_note_family();
    forking.mask = sys_mask(SIG_BLOCK, SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGSTKFLT));
    forking.holds_gate = gate_enter(GATE_EXCLUSIVE, GATE_IN_PROGRAM);
}

static void after_fork(void)
{
    if (forking.holds_gate)
        gate_leave(GATE_EXCLUSIVE);
    sys_mask(SIG_SETMASK, forking.mask);
}

static void after_fork_in_child(void)
{
    after_fork();
    /* Their amounts are the parent's. They stay mapped, as a handler that forks may return to a search. */
    calls_forget_paths();
    if (this_thread && !process.ended)
        begin_first_thread(this_thread, false);
}

static bool close_books(void)
{
    if (!process_is_measured() || EXCHANGE(&process.ended, true))
        return false;
    if (this_thread) {
        TELL_PROBES(end_thread, this_thread);
        meter_end(this_thread);
    }
    TELL_PROBES(end_process);
    totals_end_process();
    turns_end_process();
    slots_release_threads();
    return true;
}

static void end_process(void *)
{
    if (close_books())
        slots_release(process.books);
}

/* The books stay claimed, for a program that goes on to exec. Other threads' timers run on unheeded. */
void process_withdraw(void)
{
    if (!close_books())
        return;
    process.books->withdrawn = true;
    ADD(&arena.header->withdrawn, 1);
    if (this_thread)
        timers_stop(&this_thread->timers);
    process.pid = 0;
}

/* It would take our change of stacks for errors of the program's. */
static bool is_under_valgrind(void)
{
    const char *preload = getenv("LD_PRELOAD");
    return preload && strstr(preload, "/vgpreload_");
}

/* Where a script has left a probe in LD_PRELOAD without us, we are loaded as its dependency, and after libc.
 * Then no wrapper of ours is called, and no function comes next. */
static bool stands_before_libc(void)
{
    return NEXT(_exit);
}

static bool join_rank(void)
{
    if (!stands_before_libc())
        return false;
    struct task task;
    char folder[PATH_MAX];
    enum task_role role = task_identify(&task, folder);
    if (role == TASK_LEFT_ALONE || is_under_valgrind())
        return false;
    if (role == TASK_LAUNCHER) {
        spool_note_launcher(folder, &task);
        return false;
    }
    uint32_t rate = (uint32_t)setting(ENV_RATE, RATE_DEFAULT, RATE_MAX);
    if (!spool_join(folder, &task, rate, setting(ENV_BUDGET, BUDGET_DEFAULT, RAW_SIZE_MAX)))
        return false;
    learn_machine(rate);
    return true;
}

/* Decides, once and in the first thread, whether the process is measured. */
static struct thread *first_thread_if_chosen(void)
{
    static bool decided;
    bool is_chosen =
        !LOAD(&decided) && SYS(gettid) == SYS(getpid) && !EXCHANGE(&decided, true) && join_rank();
    return is_chosen ? thread_allocate() : nullptr;
}

static void start_sampling(struct thread *thread)
{
    if (!thread || !wrap_threads_init(thread))
        return;
    thread->stack = first_stack();
    totals_begin_image();
    probes_init();
    signals_init();
    __register_atfork(before_fork, after_fork, after_fork_in_child, nullptr);
    begin_first_thread(thread, true);
}

void process_begin(void)
{
    int saved_errno = errno;
    start_sampling(first_thread_if_chosen());
    errno = saved_errno;
}

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    own_work++;
    next_find_all(nullptr);
    /* Before libunwind: where address space is short, samples matter more than their callers. */
    struct thread *thread = first_thread_if_chosen();
    if (thread || process.pid) {
        __cxa_atexit(end_process, nullptr, nullptr);
        __cxa_at_quick_exit(end_process, nullptr);
        void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
        modules_ask_loader = dlsym(libc, "_dl_find_object");
        /* Second, as a lookup that succeeds clears the error that the program would be told of. */
        sys_fast_clock = dlsym(libc, "clock_gettime");
        if (!libunwind_load())
            arena_report(RAW_TROUBLE_NO_UNWINDER);
    }
    start_sampling(thread);
    own_work--;
    errno = saved_errno;
}

EXPORTED void _exit(int status)
{
    end_process(nullptr);
    NEXT(_exit)(status);
    unreachable();
}

EXPORTED void _Exit(int status)
{
    end_process(nullptr);
    NEXT(_Exit)(status);
    unreachable();
}
