/* Calls that wait for another thread. */
#include <pthread.h>
#include <threads.h>

#include "collector/wallclock/wrap.h"

// clang-format off
#define WAITING_CALLS(X)                                                                                     \
    X(pthread_join) X(pthread_timedjoin_np) X(pthread_barrier_wait) X(pthread_mutex_timedlock)               \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_timedwrlock) X(sem_wait) X(sem_timedwait)                 \
    X(thrd_join) X(mtx_timedlock) X(cnd_wait) X(cnd_timedwait)
#define CLOCKED_CALLS(X)                                                                                     \
    X(pthread_clockjoin_np) X(pthread_cond_clockwait) X(pthread_mutex_clocklock)                             \
    X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock) X(sem_clockwait)
// clang-format on
WAITING_CALLS(WRAP)

/* libc has two versions of each, so wrapper.h cannot hide them from a program whose libc has neither. */
#if __GLIBC_PREREQ(2, 31)
CLOCKED_CALLS(WRAP)
#endif

/* glibc's flags for robust mutexes and those with a priority protocol. Trying one can change it. */
#define SPECIAL_MUTEX 0x70

static bool is_plain(long mutex)
{
    return !(((const pthread_mutex_t *)mutex)->__data.__kind & SPECIAL_MUTEX);
}

/* X(name, its form that does not wait, whether that may stand in). A free lock is taken untimed. */
#define LOCKING_CALLS(X)                                                                                     \
    X(pthread_mutex_lock, pthread_mutex_trylock, is_plain(a))                                                \
    X(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, true)                                                 \
    X(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, true)                                                 \
    X(mtx_lock, mtx_trylock, true)
static_assert(thrd_success == 0);

#define WRAP_LOCK(name, attempt, may_try)                                                                    \
    WRAPPER(long, name, (long a))                                                                            \
    {                                                                                                        \
        struct next *next = WRAPPED(name);                                                                   \
        if (!this_thread)                                                                                    \
            return ((long (*)(long))next_required(next))(a);                                                 \
        if ((may_try) && NEXT(attempt)((void *)a) == 0)                                                      \
            return 0;                                                                                        \
        return wrap_timed(a, 0, 0, 0, 0, 0, next);                                                           \
    }
LOCKING_CALLS(WRAP_LOCK)

#ifdef __x86_64__
/* There are two kinds of condition variable, told apart by the symbols' versions, and each has its own
 * wrapper. As in libc, a reference with no version gets the older; see versions.map. */
#define WRAP_VERSION(name, age, at, its_version)                                                             \
    __asm__(".symver rankprof_" #age #name ", " #name at its_version);                                       \
    WRAPPER(long, rankprof_##age##name, (WORDS))                                                             \
    {                                                                                                        \
        return wrap_timed(a, b, c, d, e, f, NEXT_RECORD_WITH(#name, .version = (its_version)));              \
    }
#define WRAP_CONDITION(name)                                                                                 \
    __asm__(".symver rankprof_old_" #name ", " #name "@RANKPROF");                                           \
    WRAP_VERSION(name, old_, "@", "GLIBC_2.2.5")                                                             \
    WRAP_VERSION(name, new_, "@@", "GLIBC_2.3.2")
#else
#define WRAP_CONDITION WRAP
#endif
WRAP_CONDITION(pthread_cond_wait)
WRAP_CONDITION(pthread_cond_timedwait)
