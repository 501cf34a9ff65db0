#include "collector/openmp/lock_wait.h"

/* A free lock can take this long to fetch from another core's cache. */
#define LEAST_WAIT_NS 250

enum { WAITS, TIME };
static struct form metrics = {.description = {"", {{"lock_waits", "count"}, {"lock_wait_time", "ns"}}}};

void lock_wait_end(struct lock_wait wait, enum lock_state state, const void *function)
{
    uint64_t time = stopwatch_since(wait.start);
    bool has_waited = state == LOCK_WAS_BUSY || (state == LOCK_MAY_HAVE_BEEN_BUSY && time >= LEAST_WAIT_NS);
    struct thread *thread = has_waited ? calls_thread() : nullptr;
    if (thread) {
        uint64_t *amounts = CALLS_HERE(thread, &metrics, function);
        amounts[WAITS]++;
        amounts[TIME] += time;
        if (wait.seat)
            seat_count_lock_wait(wait.seat, time);
    }
    if (wait.seat)
        STORE(&wait.seat->is_at_lock, false);
    role.in_runtime = false;
}
