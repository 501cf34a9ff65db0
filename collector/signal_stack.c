#include "collector/signal_stack.h"

#include "collector/next.h"
#include "collector/signals.h"

/* For the handler's first frames; it does its work on another stack. */
#define HANDLER_ROOM 1024

/* Coroutine libraries get onto a new stack by making it the alternate one and raising one of these. */
static const int switching_signals[] = {SIGUSR1, SIGUSR2};

static bool program_has_stacks;

static stack_t real_stack(void)
{
    stack_t stack = {};
    SYS(sigaltstack, 0, &stack);
    return stack;
}

static bool is_ours(const struct thread *thread, stack_t stack)
{
    return !(stack.ss_flags & SS_DISABLE) && stack.ss_sp == thread->signal_stack.ss_sp;
}

static bool asks_for_stack(int number)
{
    struct disposition disposition = {};
    SYS(rt_sigaction, number, 0, &disposition, sizeof disposition.mask);
    return disposition.flags & SA_ONSTACK;
}

static bool needs_its_own(const struct thread *thread, stack_t stack)
{
    if (stack.ss_flags & SS_DISABLE || stack.ss_size < process.signal_frame + HANDLER_ROOM)
        return false;
    /* The one other flag, SS_AUTODISARM, is for handlers that switch away and come back. */
    bool needs = stack.ss_size > thread->signal_stack.ss_size || stack.ss_flags & ~SS_ONSTACK;
    for (size_t i = 0; i < ARRAY_SIZE(switching_signals); i++)
        needs = needs || asks_for_stack(switching_signals[i]);
    return needs;
}

void signal_stack_install(struct thread *thread)
{
    stack_t real = real_stack();
    if (!is_ours(thread, real))
        thread->program_signal_stack = real;
    bool needs_own = needs_its_own(thread, thread->program_signal_stack);
    if (needs_own == is_ours(thread, real))
        SYS(sigaltstack, needs_own ? &thread->program_signal_stack : &thread->signal_stack, 0);
}

bool signal_stack_remove(struct thread *thread)
{
    return !is_ours(thread, real_stack()) || SYS(sigaltstack, &thread->program_signal_stack, 0) == 0;
}

bool signal_stack_is_programs_for(int number)
{
    return LOAD(&program_has_stacks) && (number == switching_signals[0] || number == switching_signals[1]);
}

void signal_stack_reconsider(int number)
{
    if (signal_stack_is_programs_for(number) && this_thread && process_is_measured())
        signal_stack_install(this_thread);
}

/* Handlers that were set before the first stack go through our sigaction again, which now shields them. */
static void note_program_stack(void)
{
    if (EXCHANGE(&program_has_stacks, true))
        return;
    struct sigaction action;
    for (size_t i = 0; i < ARRAY_SIZE(switching_signals); i++)
        if (asks_for_stack(switching_signals[i]) && sigaction(switching_signals[i], nullptr, &action) == 0)
            sigaction(switching_signals[i], &action, nullptr);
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
    if (result == 0 && wanted) {
        signal_stack_install(thread);
        if (!(thread->program_signal_stack.ss_flags & SS_DISABLE))
            note_program_stack();
    }
    sys_mask(SIG_SETMASK, mask);
    return result;
}
