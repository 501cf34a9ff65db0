/* Runs each task through a function of ours, since a thread that waits at a barrier works on tasks meanwhile.
 * A task's data has a layout that the runtimes read and write, so nothing can be added to it. In place of
 * that, each of the program's task functions gets a stub of its own, which tells run_task which it was. */
#include "collector/openmp/arch.h"
#include "collector/openmp/runtime.h"
#include "collector/openmp/team.h"

#define STUB_BITS 12
#define STUB_COUNT 4096
#define STUB_TRIES 64
static_assert(STUB_COUNT == 1 << STUB_BITS);

#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

extern const char task_stubs[STUB_COUNT][TASK_STUB_SIZE] __attribute__((visibility("hidden")));
ASSEMBLY(task_stubs,
         ".rept " TEXT(STUB_COUNT) "\n" ARCH_TASK_STUB ".balign " TEXT(TASK_STUB_SIZE) "\n.endr\n");

/* libgomp's take one argument and return nothing. */
typedef long task_function(long, long);

static task_function *functions[STUB_COUNT];

long run_task(long first, long second, const char (*stub)[TASK_STUB_SIZE]);
__attribute__((used)) long run_task(long first, long second, const char (*stub)[TASK_STUB_SIZE])
{
    task_function *function = LOAD(&functions[stub - task_stubs]);
    struct role before;
    bool is_in_team = team_begin_task(&before, function);
    const void *client = runtime_client;
    runtime_client = function;
    long result = function(first, second);
    runtime_client = client;
    if (is_in_team)
        team_end_task(&before);
    return result;
}

static const void *stub_for(task_function *function)
{
    if (!role.seat || !function)
        return function;
    size_t first = (uintptr_t)function * UINT64_C(0x9e3779b97f4a7c15) >> (64 - STUB_BITS);
    for (size_t i = first; i < first + STUB_TRIES; i++) {
        task_function *held = LOAD(&functions[i % STUB_COUNT]);
        if (held == function ||
            (!held && (REPLACE(&functions[i % STUB_COUNT], &held, function) || held == function)))
            return task_stubs[i % STUB_COUNT];
    }
    ledger_note("the program has too many kinds of OpenMP task, and the work of some counts as waiting");
    return function;
}

/* Releases of GCC have added parameters to these, which a flag tells the runtime to read. Passing on more
 * words than the caller gave does no harm. */
#define WORDS(W) W(a), W(b), W(c), W(d), W(e), W(f), W(g), W(h), W(i), W(j), W(k)
#define PARAMETER(name) long name
#define ARGUMENT(name) name

#define WRAP_GOMP_TASK(name, waits)                                                                          \
    EXPORTED void name(const void *function, WORDS(PARAMETER));                                              \
    void name(const void *function, WORDS(PARAMETER))                                                        \
    {                                                                                                        \
        typeof(name) *create = RUNTIME(name, function);                                                      \
        struct seat *seat = (waits) ? team_working_seat() : nullptr;                                         \
        if (seat)                                                                                            \
            team_begin_wait(seat);                                                                           \
        create(stub_for(function), WORDS(ARGUMENT));                                                         \
        if (seat)                                                                                            \
            team_end_wait(seat, false);                                                                      \
    }
WRAP_GOMP_TASK(GOMP_task, false)
WRAP_GOMP_TASK(GOMP_taskloop, true)
WRAP_GOMP_TASK(GOMP_taskloop_ull, true)

EXPORTED void *__kmpc_omp_task_alloc(void *location, int32_t thread, int32_t flags, size_t size,
                                     size_t shared_size, const void *function);
void *__kmpc_omp_task_alloc(void *location, int32_t thread, int32_t flags, size_t size, size_t shared_size,
                            const void *function)
{
    return RUNTIME(__kmpc_omp_task_alloc, CALLER)(location, thread, flags, size, shared_size,
                                                  stub_for(function));
}
