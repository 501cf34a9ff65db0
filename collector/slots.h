/* Hands the arena's slots to threads. Ended threads' and processes' slots are used again, so their
 * number follows how many run at once. */
#pragma once

#include "collector/sys.h"
#include "common/raw_format.h"

/* Says whose threads the calls below are about. */
void slots_begin_process(int pid);

/* nullptr when none is free and the arena has no room. */
struct raw_file_slot *slots_claim(int tid);
void slots_release(struct raw_file_slot *slot);

/* Frees the slots that the process holds, but for its first thread's, which is returned if there is one. */
struct raw_file_slot *slots_release_threads(void);

/* Whether the process of one who was a slot's owner is known to be no more. Safe in the signal handler. */
bool slots_owner_is_gone(uint64_t owner) SHARED(slots_owner_is_gone);
