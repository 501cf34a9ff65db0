#include "collector/thread.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "collector/arena.h"
#include "collector/meter.h"
#include "collector/probes.h"
#include "collector/signal_stack.h"
#include "collector/signals.h"
#include "collector/timers.h"

/* One mapping holds, from the bottom: a guard, the signal stack, the work stack and the record. The
 * signal stack is roomy because the program's own handlers run on it, and too small for a huge page.
 * Little is touched. */
#define GUARD_SIZE (64 << 10)
#define SIGNAL_STACK_SIZE (1 << 20)
#define WORK_STACK_SIZE (96 << 10)
#define TOP_SIZE (WORK_STACK_SIZE + 2048 + sizeof(struct thread))

/* Under `ulimit -v` the address space is the program's: threads past our share of it go unsampled. */
#define LIMITED_SIGNAL_STACK_SIZE (128 << 10)
#define LIMITED_SHARE 32

THREAD_LOCAL unsigned own_work;

static size_t signal_stack_size;
static int64_t mappings_left;

static size_t mapping_size(void)
{
    return GUARD_SIZE + signal_stack_size + TOP_SIZE;
}

/* Spares a program that starts many short threads the cost of mapping and faulting. */
static struct thread *spare[16];

static struct thread *take_spare(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(spare); i++) {
        struct thread *thread = LOAD(&spare[i]) ? EXCHANGE(&spare[i], nullptr) : nullptr;
        if (thread)
            return thread;
    }
    return nullptr;
}

static char *map_thread(void)
{
    if (!signal_stack_size) {
        uint64_t limit = sys_limit(RLIMIT_AS);
        signal_stack_size = limit == RLIM_INFINITY ? SIGNAL_STACK_SIZE : LIMITED_SIGNAL_STACK_SIZE;
        mappings_left = (int64_t)(limit / LIMITED_SHARE / mapping_size()) + 1;
    }
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE;
    char *mapping = ADD(&mappings_left, -1) > 0 ? sys_map(mapping_size(), flags, -1) : nullptr;
    if (!mapping)
        ADD(&mappings_left, 1);
    return mapping;
}

struct thread *thread_allocate(void)
{
    struct thread *thread = take_spare();
    if (thread)
        return thread;
    char *mapping = map_thread();
    if (!mapping) {
        arena_report(RAW_TROUBLE_NO_TIMER);
        return nullptr;
    }
    SYS(mprotect, mapping, GUARD_SIZE, PROT_NONE);
    thread = (struct thread *)(mapping + mapping_size()) - 1;
    thread->signal_stack = (stack_t){.ss_sp = mapping + GUARD_SIZE, .ss_size = signal_stack_size};
    return thread;
}

void thread_free(struct thread *thread)
{
    calls_release(thread);
    thread->origin = nullptr;
    for (size_t i = 0; i < ARRAY_SIZE(spare); i++) {
        struct thread *none = nullptr;
        if (REPLACE(&spare[i], &none, thread))
            return;
    }
    SYS(munmap, (char *)(thread + 1) - mapping_size(), mapping_size());
    ADD(&mappings_left, 1);
}

void thread_begin(struct thread *thread, struct raw_file_slot *slot)
{
    thread->owns_slot = slot;
    thread->slot = slot ? slot : &arena.header->first_slot;
    thread->paused = false;
    ADD(&arena.header->threads_started, 1);
    meter_begin(thread);
    this_thread = thread;
    signal_stack_install(thread);
    signals_unblock(thread);
    timers_start(thread);
    own_work++;
    TELL_PROBES(begin_thread, thread);
    own_work--;
    /* A first thread's perf event waits for a tick, which spares short processes its cost. */
    if (thread->tid != process.pid)
        timers_update(thread);
}

void thread_end(struct thread *thread)
{
    TELL_PROBES(end_thread, thread);
    this_thread = nullptr;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    meter_end(thread);
    timers_stop(&thread->timers);
}
