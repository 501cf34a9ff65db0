/* Libraries' constructors run before ours, when there is no arena and no unwinder. What they allocate waits
 * here, under the allocator's caller alone. */
#pragma once

#include "collector/memory/sampler.h"
#include "collector/thread.h"

/* Of the operator new that this thread is in, which says more than malloc's own caller. */
extern THREAD_LOCAL const void *early_caller __attribute__((visibility("hidden")));

/* Returns an early holding, which is odd; or 0 if it is no longer early. */
uint32_t early_add(const void *caller, struct weight weight);

/* Returns 0 having taken the bytes off, or the holding in heap.h that has taken this one's place. */
uint32_t early_remove(uint32_t holding, uint64_t bytes);

/* Enters it all in the heap's books. */
void early_hand_over(struct thread *thread);

static inline bool early_is_holding(uint32_t holding)
{
    return holding % 2;
}
