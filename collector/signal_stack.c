#include "collector/signal_stack.h"

#include "collector/next.h"

/* For the handler's first frames; it does its work on another stack. */
#define HANDLER_ROOM 1024

static stack_t real_stack(void)
{
    stack_t stack = {0};
    SYS(sigaltstack, NULL, &stack);
    return stack;
}

static bool is_ours(const struct thread *thread, stack_t stack)
{
    return !(stack.ss_flags & SS_DISABLE) && stack.ss_sp == thread->signal_stack.ss_sp;
}

void signal_stack_install(struct thread *thread)
{
    stack_t stack = real_stack();
    if (is_ours(thread, stack))
        return;
    thread->program_signal_stack = stack;
    if (stack.ss_flags & SS_DISABLE || stack.ss_size < process.signal_frame + HANDLER_ROOM)
        SYS(sigaltstack, &thread->signal_stack, NULL);
}

bool signal_stack_remove(struct thread *thread)
{
    return !is_ours(thread, real_stack()) || SYS(sigaltstack, &thread->program_signal_stack, NULL) == 0;
}

EXPORTED int sigaltstack(const stack_t *restrict wanted, stack_t *restrict previous)
{
    struct thread *thread = this_thread;
    if (!thread)
        return NEXT(sigaltstack)(wanted, previous);

    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS);
    int result = NEXT(sigaltstack)(wanted, previous);
    if (result == 0 && previous && is_ours(thread, *previous)) {
        int in_use = previous->ss_flags & SS_ONSTACK;
        *previous = thread->program_signal_stack;
        previous->ss_flags |= previous->ss_size ? in_use : 0;
    }
    if (result == 0 && wanted)
        signal_stack_install(thread);
    sys_mask(SIG_SETMASK, mask);
    return result;
}
