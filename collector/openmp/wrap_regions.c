/* Opens each parallel region with a body of ours, which runs the program's in every thread of the team. */
#include <stdarg.h>

#include "collector/openmp/arch.h"
#include "collector/openmp/runtime.h"
#include "collector/openmp/team.h"

typedef void gomp_body(void *data);

static void run_gomp_body(void *argument)
{
    struct team *team = argument;
    struct seat *seat = team_enter(team, &team);
    ((gomp_body *)team->body)(team->data);
    team_leave(team, seat);
}

/* The parameters after the body and its data. */
#define PLAIN(P) P(unsigned, threads)
#define SECTIONS(P) PLAIN(P) P(unsigned, count)
#define LOOP(P) PLAIN(P) P(long, start) P(long, end) P(long, step)
#define CHUNKED(P) LOOP(P) P(long, chunk)
#define PARAMETER(type, name) , type name
#define ARGUMENT(type, name) , name

#define REGIONS(X)                                                                                           \
    X(GOMP_parallel, PLAIN)                                                                                  \
    X(GOMP_parallel_sections, SECTIONS)                                                                      \
    X(GOMP_parallel_loop_static, CHUNKED)                                                                    \
    X(GOMP_parallel_loop_dynamic, CHUNKED)                                                                   \
    X(GOMP_parallel_loop_guided, CHUNKED)                                                                    \
    X(GOMP_parallel_loop_runtime, LOOP)                                                                      \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, CHUNKED)                                                      \
    X(GOMP_parallel_loop_nonmonotonic_guided, CHUNKED)                                                       \
    X(GOMP_parallel_loop_nonmonotonic_runtime, LOOP)                                                         \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, LOOP)

#define WRAP_REGION(name, MORE)                                                                              \
    EXPORTED void name(gomp_body *body, void *data MORE(PARAMETER), unsigned flags);                         \
    void name(gomp_body *body, void *data MORE(PARAMETER), unsigned flags)                                   \
    {                                                                                                        \
        typeof(name) *open = RUNTIME(name, body);                                                            \
        struct team *team = team_take();                                                                     \
        if (!team) {                                                                                         \
            open(body, data MORE(ARGUMENT), flags);                                                          \
            return;                                                                                          \
        }                                                                                                    \
        team_open(team, body, data, open, &team);                                                            \
        open(run_gomp_body, team MORE(ARGUMENT), flags);                                                     \
        team_close(team);                                                                                    \
    }
REGIONS(WRAP_REGION)

EXPORTED unsigned GOMP_parallel_reductions(gomp_body *body, void *data, unsigned threads, unsigned flags);
unsigned GOMP_parallel_reductions(gomp_body *body, void *data, unsigned threads, unsigned flags)
{
    typeof(GOMP_parallel_reductions) *open = RUNTIME(GOMP_parallel_reductions, body);
    struct team *team = team_take();
    if (!team)
        return open(body, data, threads, flags);
    team->first_word = *(void **)data;
    team_open(team, body, data, open, &team);
    unsigned size = open(run_gomp_body, team, threads, flags);
    team_close(team);
    return size;
}

/* Before GCC 4.9 the opener called the body itself, between one of these and GOMP_parallel_end. Its paths
 * have no frame of the runtime's, and so the workers' get none. */
#define SPLIT_REGIONS(X)                                                                                     \
    X(GOMP_parallel_start, PLAIN)                                                                            \
    X(GOMP_parallel_sections_start, SECTIONS)                                                                \
    X(GOMP_parallel_loop_static_start, CHUNKED)                                                              \
    X(GOMP_parallel_loop_dynamic_start, CHUNKED)                                                             \
    X(GOMP_parallel_loop_guided_start, CHUNKED)                                                              \
    X(GOMP_parallel_loop_runtime_start, LOOP)

/* Of the split regions that this thread has open. Past the first that is not measured, none is. */
static THREAD_LOCAL unsigned unmeasured_regions;

#define WRAP_SPLIT_REGION(name, MORE)                                                                        \
    EXPORTED void name(gomp_body *body, void *data MORE(PARAMETER));                                         \
    void name(gomp_body *body, void *data MORE(PARAMETER))                                                   \
    {                                                                                                        \
        typeof(name) *open = RUNTIME(name, body);                                                            \
        struct team *team = unmeasured_regions ? nullptr : team_take();                                      \
        if (!team) {                                                                                         \
            unmeasured_regions++;                                                                            \
            open(body, data MORE(ARGUMENT));                                                                 \
            return;                                                                                          \
        }                                                                                                    \
        team_open(team, body, data, nullptr, &team);                                                         \
        open(run_gomp_body, team MORE(ARGUMENT));                                                            \
        team_enter_in_place(team);                                                                           \
    }
SPLIT_REGIONS(WRAP_SPLIT_REGION)

EXPORTED void GOMP_parallel_end(void);
void GOMP_parallel_end(void)
{
    typeof(GOMP_parallel_end) *end = RUNTIME(GOMP_parallel_end, CALLER);
    struct seat *seat = team_working_seat();
    /* Some runtimes end their other regions by this name too. */
    if (!seat || unmeasured_regions) {
        unmeasured_regions -= unmeasured_regions && !role.in_runtime;
        end();
        return;
    }
    struct team *team = seat->team;
    team->frame = (uintptr_t)&team;
    team_leave(team, seat);
    end();
    team_close(team);
}

/* LLVM's bodies take two numbers of the thread, and then a word for each variable that they share. */
#define BODY_WORDS 2
#define FORK_WORDS 3

void spread_call(void *function, void *const *words, size_t count);
ASSEMBLY(spread_call, ARCH_SPREAD_CALL);

static void copy_words(void **words, size_t count, va_list arguments)
{
    for (size_t i = 0; i < count; i++)
        words[i] = va_arg(arguments, void *);
}

/* The team is one more shared variable, and its data is the number of the others. */
static void run_kmp_body(void *global_number, void *number, struct team *team, ...)
{
    size_t count = (size_t)team->data;
    void *words[MAX(BODY_WORDS + count, SPREAD_LEAST_WORDS)];
    words[0] = global_number;
    words[1] = number;
    va_list arguments;
    va_start(arguments);
    copy_words(words + BODY_WORDS, count, arguments);
    va_end(arguments);
    struct seat *seat = team_enter(team, &team);
    spread_call(team->body, words, BODY_WORDS + count);
    team_leave(team, seat);
}

typedef void kmp_fork(void *location, int32_t count, void *body, ...);

static void fork_with(kmp_fork *open, void *location, size_t count, void *body, va_list arguments)
{
    /* The runtime gives no location for the team of helpers that it keeps for good. */
    struct team *team = location ? team_take() : nullptr;
    size_t added = team ? 1 : 0;
    void *words[MAX(FORK_WORDS + added + count, SPREAD_LEAST_WORDS)];
    words[0] = location;
    words[1] = (void *)(added + count);
    words[2] = team ? (void *)run_kmp_body : body;
    words[FORK_WORDS] = team;
    copy_words(words + FORK_WORDS + added, count, arguments);
    if (team)
        team_open(team, body, (void *)count, open, &team);
    spread_call(open, words, FORK_WORDS + added + count);
    if (team)
        team_close(team);
}

#define WRAP_FORK(name)                                                                                      \
    EXPORTED kmp_fork name;                                                                                  \
    void name(void *location, int32_t count, void *body, ...)                                                \
    {                                                                                                        \
        va_list arguments;                                                                                   \
        va_start(arguments);                                                                                 \
        fork_with(RUNTIME(name, body), location, (size_t)count, body, arguments);                            \
        va_end(arguments);                                                                                   \
    }
WRAP_FORK(__kmpc_fork_call)
WRAP_FORK(__kmpc_fork_teams)

/* Where an `if` clause is false, clang calls the body itself between these. It is no region of its own. */
#define WRAP_SERIALIZED(name, change)                                                                        \
    EXPORTED void name(void *location, int32_t thread);                                                      \
    void name(void *location, int32_t thread)                                                                \
    {                                                                                                        \
        struct seat *seat = team_working_seat();                                                             \
        if (seat)                                                                                            \
            seat->hidden_teams += (change);                                                                  \
        RUNTIME(name, CALLER)(location, thread);                                                             \
    }
WRAP_SERIALIZED(__kmpc_serialized_parallel, 1)
WRAP_SERIALIZED(__kmpc_end_serialized_parallel, -1)
