#include "collector/memory/early.h"

#include "collector/memory/heap.h"
#include "collector/memory/lock.h"

/* The first is for those that find no room. */
#define CALLERS 256

static struct caller {
    const char *address;
    struct weight allocated;
    uint64_t held;
    uint32_t successor;
} callers[CALLERS];

THREAD_LOCAL const void *early_caller;

static size_t count = 1;
static bool lock, handed_over;

/* Takes the lock, unless it is no longer early. */
static bool enter(void)
{
    if (LOAD(&handed_over))
        return false;
    lock_take(&lock);
    if (!handed_over)
        return true;
    lock_give(&lock);
    return false;
}

uint32_t early_add(const void *caller, struct weight weight)
{
    if (!enter())
        return 0;
    caller = early_caller ?: caller;
    size_t place = count - 1;
    while (place && callers[place].address != caller)
        place--;
    if (!place && count < CALLERS)
        callers[place = count++].address = caller;
    callers[place].allocated.bytes += weight.bytes;
    callers[place].allocated.blocks += weight.blocks;
    callers[place].held += weight.bytes;
    lock_give(&lock);
    return 2 * place + 1;
}

uint32_t early_remove(uint32_t holding, uint64_t bytes)
{
    if (!enter())
        return callers[holding / 2].successor;
    callers[holding / 2].held -= bytes;
    lock_give(&lock);
    return 0;
}

/* Our constructor has the same callers as theirs had, so the path that leads here is theirs too. */
void early_hand_over(struct thread *thread)
{
    uint64_t now = sys_time_of_day();
    lock_take(&lock);
    for (struct caller *caller = callers; caller < callers + count && steering_is_open(); caller++) {
        if (!caller->allocated.bytes)
            continue;
        caller->successor =
            heap_holding(caller->address ? CALLS_HERE(thread, &heap_metrics, caller->address - 1) : nullptr);
        heap_add(caller->successor, caller->allocated, caller->held, now);
    }
    STORE(&handed_over, true);
    lock_give(&lock);
}
