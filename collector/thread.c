#include "collector/thread.h"

#include <sys/mman.h>

#include "collector/arena.h"
#include "collector/meter.h"
#include "collector/signal_stack.h"
#include "collector/signals.h"
#include "collector/timers.h"

/* One mapping holds, from the bottom: a guard, the signal stack, the work stack and the record. The
 * signal stack is roomy because the program's own handlers can come to run on it. Little is touched. */
#define GUARD_SIZE (64 << 10)
#define SIGNAL_STACK_SIZE (128 << 10)
#define WORK_STACK_SIZE (96 << 10)
#define RECORD_OFFSET (GUARD_SIZE + SIGNAL_STACK_SIZE + WORK_STACK_SIZE + 2048)
#define MAPPING_SIZE (RECORD_OFFSET + sizeof(struct thread))

/* Spares a program that starts many short threads the cost of mapping and faulting. */
static struct thread *spare[16];

static struct thread *take_spare(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(spare); i++) {
        struct thread *thread = LOAD(&spare[i]) ? EXCHANGE(&spare[i], NULL) : NULL;
        if (thread)
            return thread;
    }
    return NULL;
}

struct thread *thread_allocate(void)
{
    struct thread *thread = take_spare();
    if (thread)
        return thread;
    char *mapping = sys_map(MAPPING_SIZE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1);
    if (!mapping) {
        arena_report(RAW_TROUBLE_NO_TIMER);
        return NULL;
    }
    SYS(mprotect, mapping, GUARD_SIZE, PROT_NONE);
    thread = (struct thread *)(mapping + RECORD_OFFSET);
    thread->signal_stack = (stack_t){.ss_sp = mapping + GUARD_SIZE, .ss_size = SIGNAL_STACK_SIZE};
    return thread;
}

void thread_free(struct thread *thread)
{
    for (size_t i = 0; i < ARRAY_SIZE(spare); i++) {
        struct thread *none = NULL;
        if (REPLACE(&spare[i], &none, thread))
            return;
    }
    SYS(munmap, (char *)thread - RECORD_OFFSET, MAPPING_SIZE);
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
}

void thread_end(struct thread *thread)
{
    this_thread = NULL;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    meter_end(thread);
    timers_stop(&thread->timers);
}
