/* Hands the arena's slots to threads. Ended threads' and processes' slots are used again, so their
 * number follows how many run at once. */
#pragma once

#include "collector/arena.h"
#include "collector/sys.h"
#include "common/raw_format.h"

/* Slots are appended in the order of their places, which also bounds a walk through a damaged list. */
static inline struct raw_file_slot *slots_next(const struct raw_file_slot *slot)
{
    uint32_t next = LOAD(&slot->next);
    return next > arena_link(slot) ? arena_at(next, sizeof *slot) : nullptr;
}

#define FOR_EACH_SLOT(slot)                                                                                  \
    for (struct raw_file_slot * (slot) = &arena.header->first_slot; (slot); (slot) = slots_next(slot))

/* Says whose threads the calls below are about. */
void slots_begin_process(int pid);

/* nullptr when none is free and the arena has no room. */
struct raw_file_slot *slots_claim(int tid);
void slots_release(struct raw_file_slot *slot);

/* Frees the slots that the process holds, but for its first thread's, which is returned if there is one. */
struct raw_file_slot *slots_release_threads(void);

/* Whether the process of one who was a slot's owner is known to be no more. Safe in the signal handler. */
bool slots_owner_is_gone(uint64_t owner) SHARED(slots_owner_is_gone);
