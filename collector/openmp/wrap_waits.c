/* Times the calls in which OpenMP's threads wait: for one another, for tasks and for locks. All take at most
 * eight integers or pointers, and return at most one, so one signature passes any of them on. */
#include "collector/openmp/lock_wait.h"
#include "collector/openmp/runtime.h"

#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
#define ARGUMENTS a, b, c, d, e, f, g, h
typedef long any_function(PARAMETERS);

/* X(name, whether every thread of the team passes it, and so it ends a phase of their work) */
#define WAITS(X)                                                                                             \
    X(GOMP_barrier, true)                                                                                    \
    X(GOMP_barrier_cancel, true)                                                                             \
    X(GOMP_loop_end, true)                                                                                   \
    X(GOMP_loop_end_cancel, true)                                                                            \
    X(GOMP_sections_end, true)                                                                               \
    X(GOMP_sections_end_cancel, true)                                                                        \
    X(GOMP_single_copy_start, false)                                                                         \
    X(GOMP_single_copy_end, false)                                                                           \
    X(GOMP_workshare_task_reduction_unregister, false)                                                       \
    X(GOMP_taskwait, false)                                                                                  \
    X(GOMP_taskwait_depend, false)                                                                           \
    X(GOMP_taskgroup_end, false)                                                                             \
    X(__kmpc_barrier, true)                                                                                  \
    X(__kmpc_cancel_barrier, true)                                                                           \
    X(__kmpc_copyprivate, true)                                                                              \
    X(__kmpc_reduce, false)                                                                                  \
    X(__kmpc_reduce_nowait, false)                                                                           \
    X(__kmpc_end_reduce, false)                                                                              \
    X(__kmpc_omp_taskwait, false)                                                                            \
    X(__kmpc_omp_wait_deps, false)                                                                           \
    X(__kmpc_omp_taskwait_deps_51, false)                                                                    \
    X(__kmpc_end_taskgroup, false)

#define WRAP_WAIT(name, is_barrier)                                                                          \
    EXPORTED any_function name;                                                                              \
    long name(PARAMETERS)                                                                                    \
    {                                                                                                        \
        any_function *wait = RUNTIME(name, CALLER);                                                          \
        struct seat *seat = team_working_seat();                                                             \
        if (!seat)                                                                                           \
            return wait(ARGUMENTS);                                                                          \
        team_begin_wait(seat);                                                                               \
        long result = wait(ARGUMENTS);                                                                       \
        team_end_wait(seat, is_barrier);                                                                     \
        return result;                                                                                       \
    }
WAITS(WRAP_WAIT)

static long wait_for_lock(any_function *lock, enum lock_state state, long a, long b, long c, long d)
{
    struct lock_wait wait = lock_wait_begin();
    long result = lock(a, b, c, d, 0, 0, 0, 0);
    lock_wait_end(wait, state, lock);
    return result;
}

/* These cannot be tried. */
#define SECTIONS(X)                                                                                          \
    X(GOMP_critical_start)                                                                                   \
    X(GOMP_critical_name_start)                                                                              \
    X(GOMP_atomic_start)                                                                                     \
    X(GOMP_ordered_start)                                                                                    \
    X(__kmpc_critical)                                                                                       \
    X(__kmpc_critical_with_hint)                                                                             \
    X(__kmpc_ordered)                                                                                        \
    X(__kmpc_doacross_wait)

#define WRAP_SECTION(name)                                                                                   \
    EXPORTED any_function name;                                                                              \
    long name(PARAMETERS)                                                                                    \
    {                                                                                                        \
        any_function *enter = RUNTIME(name, CALLER);                                                         \
        return lock_wait_is_wanted() ? wait_for_lock(enter, LOCK_MAY_HAVE_BEEN_BUSY, a, b, c, d)             \
                                     : enter(ARGUMENTS);                                                     \
    }
SECTIONS(WRAP_SECTION)

/* Another tool's wrapper, or a library of stubs, may come without the function that tries. */
static void set_lock(void *set, const struct next *tester, void *lock)
{
    int (*try)(void *) = runtime_sibling(tester, set);
    if (!try || !try(lock))
        wait_for_lock(set, try ? LOCK_WAS_BUSY : LOCK_MAY_HAVE_BEEN_BUSY, (long)lock, 0, 0, 0);
}

#define WRAP_LOCK(wrapper, name, try)                                                                        \
    EXPORTED void wrapper(void *lock);                                                                       \
    void wrapper(void *lock)                                                                                 \
    {                                                                                                        \
        void (*set)(void *) = runtime_function(NEXT_RECORD(#name), CALLER);                                  \
        if (lock_wait_is_wanted())                                                                           \
            set_lock(set, NEXT_RECORD(#try), lock);                                                          \
        else                                                                                                 \
            set(lock);                                                                                       \
    }

/* Programs from before GCC 4.4 ask for a version whose lock is smaller, and must not come here. */
#define WRAP_NEST_LOCK(name, try)                                                                            \
    WRAP_LOCK(wrap_##name, name, try)                                                                        \
    __asm__(".symver wrap_" #name ", " #name "@@OMP_3.0\n.symver wrap_" #name ", " #name "@VERSION");

/* Fortran's end in an underscore. */
WRAP_LOCK(omp_set_lock, omp_set_lock, omp_test_lock)
WRAP_LOCK(omp_set_lock_, omp_set_lock_, omp_test_lock_)
WRAP_NEST_LOCK(omp_set_nest_lock, omp_test_nest_lock)
WRAP_NEST_LOCK(omp_set_nest_lock_, omp_test_nest_lock_)
