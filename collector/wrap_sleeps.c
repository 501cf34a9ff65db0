/* Before ARCH_SAFE_TIMERS_SINCE a CPU timer could fire just after a thread had entered the kernel, and
 * the calls that SA_RESTART does not restart would fail with EINTR. There our signal is blocked for their
 * duration. On later kernels the wrappers only jump on. */
#undef _FORTIFY_SOURCE /* which defines some of these names inline */
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "collector/signals.h"
#include "collector/wrapper.h"

int __poll_chk(struct pollfd *a, nfds_t b, int c, size_t d);

/* X(type, name, parameters, arguments). MASKED marks a mask that replaces the thread's during the call. */
#define SLEEPING_CALLS(X)                                                                                    \
    X(int, poll, (struct pollfd * a, nfds_t b, int c), (a, b, c))                                            \
    X(int, __poll_chk, (struct pollfd * a, nfds_t b, int c, size_t d), (a, b, c, d))                         \
    X(int, ppoll, (struct pollfd * a, nfds_t b, const struct timespec *c, const sigset_t *d),                \
      (a, b, c, MASKED(d)))                                                                                  \
    X(int, select, (int a, fd_set *b, fd_set *c, fd_set *d, struct timeval *e), (a, b, c, d, e))             \
    X(int, pselect, (int a, fd_set *b, fd_set *c, fd_set *d, const struct timespec *e, const sigset_t *f),   \
      (a, b, c, d, e, MASKED(f)))                                                                            \
    X(int, epoll_wait, (int a, struct epoll_event *b, int c, int d), (a, b, c, d))                           \
    X(int, epoll_pwait, (int a, struct epoll_event *b, int c, int d, const sigset_t *e),                     \
      (a, b, c, d, MASKED(e)))                                                                               \
    X(int, nanosleep, (const struct timespec *a, struct timespec *b), (a, b))                                \
    X(int, clock_nanosleep, (clockid_t a, int b, const struct timespec *c, struct timespec *d),              \
      (a, b, c, d))                                                                                          \
    X(int, usleep, (useconds_t a), (a))                                                                      \
    X(unsigned, sleep, (unsigned a), (a))                                                                    \
    X(int, pause, (void), ())                                                                                \
    X(int, sigsuspend, (const sigset_t *a), (MASKED(a)))                                                     \
    X(int, sem_timedwait, (sem_t * a, const struct timespec *b), (a, b))

static const sigset_t *with_signals(const sigset_t *mask, uint64_t signals, sigset_t *room)
{
    if (!signals || !mask)
        return mask;
    *room = *mask;
    *(uint64_t *)room |= signals;
    return room;
}

#define MASKED(mask) with_signals(mask, ours, &(sigset_t){})

#define WRAP(type, name, parameters, arguments)                                                              \
    WRAPPER(type, name, parameters)                                                                          \
    {                                                                                                        \
        typeof(name) *function = next_required(WRAPPED(name));                                               \
        int number = process.timers_interrupt && this_thread ? this_thread->timers.signal : 0;               \
        uint64_t ours = number ? SIGNAL_BIT(number) : 0;                                                     \
        if (!ours)                                                                                           \
            return function arguments;                                                                       \
        uint64_t before = sys_mask(SIG_BLOCK, ours);                                                         \
        type result = function arguments;                                                                    \
        sys_mask(SIG_UNBLOCK, ours & ~before);                                                               \
        return result;                                                                                       \
    }

SLEEPING_CALLS(WRAP)
