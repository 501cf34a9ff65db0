/* Times the waits for the C library's locks. A lock is tried first, so a free one is never timed. */
#include "collector/openmp/wrap_locks.h"

#include <errno.h>
#include <pthread.h>

#include "collector/openmp/loaded.h"
#include "collector/openmp/lock_wait.h"

/* Bits of a mutex's kind. Its static initialisers have made the field part of glibc's interface. */
#define KIND_ROBUST 16
#define KIND_PRIORITY (32 | 64)
#define KIND_SHARED 128

bool locks_have_rivals;

/* Whether all these functions are the C library's. A tool such as ThreadSanitizer has to see the calls that
 * the program made, from where it made them. */
static bool are_unwrapped;

/* Before glibc 2.30, trying one could leave its waiters asleep for good. */
static bool can_try_rwlocks;

/* An allocator takes locks as it starts, which dlsym may be what makes it do. So this does without dlsym. */
static void *first_definition(const char *name, struct loaded *file)
{
    bool is_past_us = false;
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        *file = (struct loaded){.path = map->l_name, .bias = map->l_addr, .dynamic = map->l_ld};
        void *function = is_past_us && !loaded_is_ours(file) ? loaded_function(file, name, nullptr) : nullptr;
        if (function)
            return function;
        is_past_us |= map->l_ld == _DYNAMIC;
    }
    return nullptr;
}

static int unsupported(void)
{
    return ENOSYS;
}

__attribute__((noinline)) static void *find_early(const struct next *next)
{
    struct loaded file;
    return first_definition(next->name, &file) ?: (void *)unsupported;
}

static inline void *function_of(const struct next *next)
{
    return LOAD(&next->function) ?: find_early(next);
}

static bool is_from_libc(const char *name)
{
    struct loaded file;
    return !first_definition(name, &file) || loaded_is_named(&file, "libc.") ||
           loaded_is_named(&file, "libpthread.");
}

enum approach { PASS_ON, TRY_FIRST, TIME_IT };

/* Trying a robust mutex that is past recovery leaves it locked. */
static inline enum approach for_mutex(const void *mutex)
{
    int kind = __atomic_load_n(&((const pthread_mutex_t *)mutex)->__data.__kind, __ATOMIC_RELAXED);
    if (!locks_have_rivals && !(kind & KIND_SHARED))
        return PASS_ON;
    return kind & (KIND_ROBUST | KIND_PRIORITY) ? TIME_IT : TRY_FIRST;
}

static inline enum approach for_rwlock(const void *)
{
    return can_try_rwlocks ? TRY_FIRST : TIME_IT;
}

static inline enum approach for_spinlock(const volatile void *)
{
    return TRY_FIRST;
}

/* The forms of a call: what follows the lock, and whether libc accepts that. Some refuse even a free lock. */
#define UNTIMED(P)
#define UNTIMED_IS_VALID true
#define TIMED(P) P(const struct timespec *restrict, limit)
#define TIMED_IS_VALID is_valid(CLOCK_REALTIME, limit)
#define CLOCKED(P) P(clockid_t, clock) TIMED(P)
#define CLOCKED_IS_VALID is_valid(clock, limit)
#define PARAMETER(type, name) , type name
#define ARGUMENT(type, name) , name

static inline bool is_valid(clockid_t clock, const struct timespec *limit)
{
    __asm__("" : "+r"(limit)); /* the headers promise what programs do not always keep */
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && limit &&
           (uint64_t)limit->tv_nsec < NS_PER_SECOND;
}

/* X(name, the lock's type, its kind, form, the function that tries) */
#define LOCKS(X)                                                                                             \
    X(pthread_mutex_lock, pthread_mutex_t, mutex, UNTIMED, pthread_mutex_trylock)                            \
    X(pthread_mutex_timedlock, pthread_mutex_t, mutex, TIMED, pthread_mutex_trylock)                         \
    X(pthread_mutex_clocklock, pthread_mutex_t, mutex, CLOCKED, pthread_mutex_trylock)                       \
    X(pthread_rwlock_rdlock, pthread_rwlock_t, rwlock, UNTIMED, pthread_rwlock_tryrdlock)                    \
    X(pthread_rwlock_timedrdlock, pthread_rwlock_t, rwlock, TIMED, pthread_rwlock_tryrdlock)                 \
    X(pthread_rwlock_clockrdlock, pthread_rwlock_t, rwlock, CLOCKED, pthread_rwlock_tryrdlock)               \
    X(pthread_rwlock_wrlock, pthread_rwlock_t, rwlock, UNTIMED, pthread_rwlock_trywrlock)                    \
    X(pthread_rwlock_timedwrlock, pthread_rwlock_t, rwlock, TIMED, pthread_rwlock_trywrlock)                 \
    X(pthread_rwlock_clockwrlock, pthread_rwlock_t, rwlock, CLOCKED, pthread_rwlock_trywrlock)               \
    X(pthread_spin_lock, pthread_spinlock_t, spinlock, UNTIMED, pthread_spin_trylock)

static enum lock_state state_after(enum approach approach, int result)
{
    if (result && result != ETIMEDOUT && result != EOWNERDEAD)
        return LOCK_WAS_REFUSED;
    return approach == TRY_FIRST ? LOCK_WAS_BUSY : LOCK_MAY_HAVE_BEEN_BUSY;
}

#define WRAP_LOCK(name, type, kind, FORM, try)                                                               \
    EXPORTED int name(typeof(type) *lock FORM(PARAMETER));                                                   \
    int name(typeof(type) *lock FORM(PARAMETER))                                                             \
    {                                                                                                        \
        const struct next *next = NEXT_RECORD(#name);                                                        \
        typeof(name) *function = function_of(next);                                                          \
        enum approach approach = are_unwrapped ? for_##kind(lock) : PASS_ON;                                 \
        if (approach == PASS_ON || !lock_wait_is_wanted() || !FORM##_IS_VALID)                               \
            return function(lock FORM(ARGUMENT));                                                            \
        if (approach == TRY_FIRST && NEXT(try)(lock) == 0)                                                   \
            return 0;                                                                                        \
        struct lock_wait wait = lock_wait_begin();                                                           \
        int result = function(lock FORM(ARGUMENT));                                                          \
        lock_wait_end(wait, state_after(approach, result), next->original);                                  \
        return result;                                                                                       \
    }
LOCKS(WRAP_LOCK)

/* After the one that finds the wrapped functions. */
__attribute__((constructor(102))) static void examine_libc(void)
{
#define IS_FROM_LIBC(name, ...) is_from_libc(#name) &&
    are_unwrapped = LOCKS(IS_FROM_LIBC) true;
    struct loaded file;
    can_try_rwlocks = first_definition("pthread_rwlock_clockrdlock", &file);
    if (!are_unwrapped && calls_thread())
        ledger_note("waits for pthread locks were not measured in a program where another tool wraps them");
}
