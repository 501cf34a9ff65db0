/* What the wrappers call when a block may be a sample. */
#pragma once

#include "collector/memory/blocks.h"

extern enum memory_state {
    MEMORY_ASIDE, /* the wrappers leave no frame */
    MEMORY_EARLY,
    MEMORY_COUNTING,
} memory_state __attribute__((visibility("hidden")));

void memory_stand_aside(void);

/* After sampler_advance has asked for it. */
void memory_allocated(const void *block, size_t size, const void *caller);

/* Before the allocator gets a block back, as another thread may then be given its address. */
void memory_freeing(const void *block);

/* The same in two steps, for a realloc that may fail. */
struct block memory_resizing(const void *block);
void memory_resized(struct block old, bool was_freed);
