/* Calls that wait for another thread. */
#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

#include "collector/wallclock/wrap.h"

// clang-format off
#define WAITING_CALLS(X)                                                                                     \
    X(pthread_join) X(pthread_timedjoin_np) X(pthread_barrier_wait) X(pthread_mutex_timedlock)               \
    X(pthread_rwlock_timedrdlock) X(pthread_rwlock_timedwrlock) X(sem_wait) X(sem_timedwait)                 \
    X(thrd_join) X(mtx_timedlock) X(cnd_wait) X(cnd_timedwait)                                               \
    SINCE_2_31(X(pthread_clockjoin_np) X(pthread_cond_clockwait) X(pthread_mutex_clocklock)                  \
               X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock) X(sem_clockwait))
// clang-format on
WAITING_CALLS(WRAP)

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
    WRAPPER(name, long a)                                                                                    \
    {                                                                                                        \
        struct next *next = NEXT_RECORD(#name);                                                              \
        if (!this_thread)                                                                                    \
            return ((long (*)(long))next_function(next))(a);                                                 \
        if ((may_try) && NEXT(attempt)((void *)a) == 0)                                                      \
            return 0;                                                                                        \
        return wrap_timed(a, 0, 0, 0, 0, 0, next);                                                           \
    }
LOCKING_CALLS(WRAP_LOCK)

#ifdef __x86_64__
/* There are two kinds of condition variable, told apart by the symbols' versions, and before glibc 2.36 dlsym
 * finds the older. Each version has its own wrapper; see versions.map. */
static struct next *in_version(struct next *next, const char *version)
{
    if (!LOAD(&next->function))
        STORE(&next->function, next->original = dlvsym(RTLD_NEXT, next->name, version));
    return next;
}

#define WRAP_VERSION(name, age, at, version)                                                                 \
    static struct next next_##age##name = {#name, nullptr, nullptr};                                         \
    __attribute__((constructor(101))) static void find_##age##name(void)                                     \
    {                                                                                                        \
        in_version(&next_##age##name, version);                                                              \
    }                                                                                                        \
    __asm__(".symver rankprof_" #age #name ", " #name at version);                                           \
    WRAPPER(rankprof_##age##name, WORDS)                                                                     \
    {                                                                                                        \
        return wrap_timed(a, b, c, d, e, f, in_version(&next_##age##name, version));                         \
    }
#define WRAP_CONDITION(name)                                                                                 \
    WRAP_VERSION(name, old_, "@", "GLIBC_2.2.5")                                                             \
    WRAP_VERSION(name, new_, "@@", "GLIBC_2.3.2")
#else
#define WRAP_CONDITION WRAP
#endif
WRAP_CONDITION(pthread_cond_wait)
WRAP_CONDITION(pthread_cond_timedwait)
