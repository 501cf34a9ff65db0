/* The process's live samples, by address. The child of a fork starts with none: what it inherits stays its
 * parent's. */
#pragma once

#include "collector/sys.h"

struct block {
    uintptr_t address; /* 0 for none */
    uint64_t bytes;    /* that it stands for */
    uint32_t holding;  /* see heap.h and early.h */
    uint32_t next;     /* private */
};

/* Neighbouring addresses have neighbouring buckets, so the table is as kind to the caches as the program's
 * own use of its heap. */
#define BUCKET_SPAN_BITS 14

extern struct blocks {
    size_t mask;
    struct bucket {
        uint32_t marks; /* of its blocks */
        uint32_t first;
    } *buckets;
} blocks __attribute__((visibility("hidden")));

static inline uint32_t blocks_mark(uintptr_t address)
{
    return 1U << (address * UINT64_C(0x9e3779b97f4a7c15) >> 59);
}

/* All that most frees need. */
static inline bool blocks_may_have(const void *pointer)
{
    uintptr_t address = (uintptr_t)pointer;
    size_t bucket = address >> BUCKET_SPAN_BITS & LOAD(&blocks.mask);
    return __atomic_load_n(&blocks.buckets[bucket].marks, __ATOMIC_RELAXED) & blocks_mark(address);
}

/* The caller is not inside another of these. Adding fails when there is no memory, and gives back any block
 * that had the same address, and so was freed unseen. */
bool blocks_add(struct block block, struct block *displaced);
struct block blocks_take(const void *pointer);

/* Makes the table, unless a block has needed it already. */
bool blocks_begin(void);
void blocks_begin_in_child(void);

/* In a child that has not begun: that of a raw clone, which the collector does not measure. */
bool blocks_are_orphaned(void);
