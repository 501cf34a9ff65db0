/* The books of the rank's heap, which is the sum of its running processes'. They are in the arena, as
 * common/heap_format.h says. All is safe in a signal handler, and takes no lock. */
#pragma once

#include "collector/calls.h"
#include "collector/memory/sampler.h"
#include "common/heap_format.h"

extern struct form heap_metrics;

/* Fails when the arena has no room for the books. Whatever an earlier program or process left in them is no
 * longer live. */
bool heap_begin_process(struct thread *thread);
void heap_end_process(void);

/* A holding is what this process has live at one call path. It is a link in the arena, and so even. With no
 * amounts or no room, it is that of <truncated>. */
uint32_t heap_holding(const uint64_t *amounts);

/* `held` is the part that is not freed yet. */
void heap_add(uint32_t holding, struct weight allocated, uint64_t held, uint64_t now);
void heap_remove(uint32_t holding, uint64_t bytes, uint64_t now);

/* Stores this process's resident size, and returns the largest of the others'. Brings the heap's timeline up
 * to now. */
uint64_t heap_share_resident(uint64_t size, uint64_t now);

/* The amounts of HEAP_RANK. */
extern uint64_t *heap_rank;
