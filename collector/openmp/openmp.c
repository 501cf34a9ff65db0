/* The openmp analysis: parallel regions (team.h) and waits for locks (lock_wait.h). */
#include "collector/openmp/team.h"
#include "collector/openmp/wrap_locks.h"

static void begin_thread(struct thread *thread)
{
    bool is_first = thread->tid == process.pid;
    STORE(&locks_have_rivals, !is_first);
    team_begin_thread(is_first);
}

static void end_thread(struct thread *)
{
    team_end_thread();
}

static void sampled(struct thread *, uint64_t, uint64_t)
{
    team_catch_up(false);
}

PROBE(openmp) = {.begin_thread = begin_thread, .end_thread = end_thread, .sampled = sampled};
