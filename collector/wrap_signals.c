/* Lets the program set any disposition and mask, and read back what it set, while samples go on. */
#include "collector/next.h"
#include "collector/probes.h"
#include "collector/signal_stack.h"
#include "collector/signals.h"
#include "collector/timers.h"

/* For each signal, the bits in which its handler's real mask differs from the one that was asked for. */
static uint32_t altered_masks[_NSIG];

/* The kernel's part of a set. */
static uint64_t *bits_of(sigset_t *set)
{
    return (uint64_t *)set;
}

static int exchange_claimed(int number, const struct sigaction *wanted, struct sigaction *previous)
{
    struct disposition disposition, before;
    if (wanted)
        disposition = (struct disposition){.action = wanted->sa_sigaction,
                                           .flags = (unsigned)wanted->sa_flags | ARCH_SA_RESTORER,
                                           .restorer = sys_signal_restorer,
                                           .mask = *bits_of((sigset_t *)&wanted->sa_mask)};
    signals_exchange(number, wanted ? &disposition : nullptr, &before);
    if (previous) {
        *previous = (struct sigaction){.sa_sigaction = before.action, .sa_flags = (int)before.flags};
        *bits_of(&previous->sa_mask) = before.mask;
    }
    return 0;
}

/* A handler is sampled like any code, unless it runs on the program's alternate stack, which may have no
 * room for a second signal. */
EXPORTED int sigaction(int number, const struct sigaction *restrict wanted,
                       struct sigaction *restrict previous)
{
    if (signals_is_claimed(number))
        return exchange_claimed(number, wanted, previous);
    if (!process.pid || number < 1 || number >= _NSIG)
        return NEXT(sigaction)(number, wanted, previous);

    struct sigaction altered;
    uint64_t change = 0;
    if (wanted) {
        altered = *wanted;
        uint64_t *mask = bits_of(&altered.sa_mask);
        bool is_shielded = wanted->sa_flags & SA_ONSTACK && signal_stack_is_programs_for(number);
        change = (is_shielded ? ~*mask : *mask) & SIGNAL_BIT(signals_current());
        *mask ^= change;
    }
    if (NEXT(sigaction)(number, wanted ? &altered : nullptr, previous) != 0)
        return -1;
    if (previous)
        *bits_of(&previous->sa_mask) ^= altered_masks[number];
    if (wanted && change != altered_masks[number] && process_is_measured())
        altered_masks[number] = (uint32_t)change;
    if (wanted)
        signal_stack_reconsider(number);
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags, typeof(signal) *next)
{
    if (handler == SIG_ERR || handler == SIG_HOLD || !signals_is_claimed(number)) {
        sighandler_t previous = next(number, handler);
        if (previous != SIG_ERR && altered_masks[number] && process_is_measured())
            altered_masks[number] = 0;
        return previous;
    }
    struct sigaction wanted = {.sa_handler = handler, .sa_flags = flags}, previous;
    exchange_claimed(number, &wanted, &previous);
    return previous.sa_handler;
}

/* X(name, flags). __sysv_signal is what `signal` means in strict ISO C. */
#define SYSTEM_V_FLAGS ((int)(SA_RESETHAND | SA_NODEFER))
#define HANDLER_SETTERS(X)                                                                                   \
    X(signal, SA_RESTART)                                                                                    \
    X(bsd_signal, SA_RESTART)                                                                                \
    X(__sysv_signal, SYSTEM_V_FLAGS)                                                                         \
    X(sysv_signal, SYSTEM_V_FLAGS)                                                                           \
    X(sigset, 0)

#define WRAP(name, flags)                                                                                    \
    EXPORTED sighandler_t name(int number, sighandler_t handler)                                             \
    {                                                                                                        \
        return set_handler(number, handler, flags, NEXT_NAMED(#name));                                       \
    }

sighandler_t bsd_signal(int number, sighandler_t handler);
HANDLER_SETTERS(WRAP)

/* The thread must leave a signal before the program can really block it. */
static void follow_current_signal(struct thread *thread)
{
    if (!thread->timers.signal || thread->timers.signal == signals_current() || !process_is_measured())
        return;
    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS) | thread->feigned_mask;
    timers_update(thread);
    TELL_PROBES(checkpoint, thread);
    thread->feigned_mask = mask & SIGNAL_BIT(signals_current());
    sys_mask(SIG_SETMASK, mask & ~thread->feigned_mask);
}

static int change_mask(int how, const sigset_t *wanted, sigset_t *previous, typeof(sigprocmask) *next)
{
    struct thread *thread = this_thread;
    if (!thread)
        return next(how, wanted, previous);
    follow_current_signal(thread);

    uint64_t feigned_before = thread->feigned_mask, feigned = feigned_before;
    sigset_t altered;
    if (wanted) {
        uint64_t bits = *bits_of((sigset_t *)wanted), ours = bits & SIGNAL_BIT(signals_current());
        feigned = how == SIG_UNBLOCK ? feigned & ~bits : how == SIG_BLOCK ? feigned | ours : ours;
        altered = *wanted;
        *bits_of(&altered) = how == SIG_UNBLOCK ? bits : bits & ~ours;
    }
    /* First, as a pending signal arrives before the call returns. */
    thread->feigned_mask = feigned;
    int result = next(how, wanted ? &altered : nullptr, previous);
    if (result != 0)
        thread->feigned_mask = feigned_before;
    else if (previous)
        *bits_of(previous) |= feigned_before;
    return result;
}

EXPORTED int sigprocmask(int how, const sigset_t *restrict wanted, sigset_t *restrict previous)
{
    return change_mask(how, wanted, previous, NEXT(sigprocmask));
}

EXPORTED int pthread_sigmask(int how, const sigset_t *restrict wanted, sigset_t *restrict previous)
{
    return change_mask(how, wanted, previous, NEXT(pthread_sigmask));
}
