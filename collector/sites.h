/* What is known about each code address: its name in the arena, and the rule that leads to its caller.
 * A cache that all threads share. Safe in the signal handler; a hit takes no lock. */
#pragma once

#include "collector/rule.h"
#include "collector/sys.h"

#define SITE_WAYS 4
#define SITE_SET_BITS 11
#define SITE_NO_MODULE MODULE_MAX

struct site {
    uint64_t tag; /* the index of the module above the address; 0 when free */
    struct rule rule;
};

extern struct site site_cache[1 << SITE_SET_BITS][SITE_WAYS];

/* The slow way, which adds to the cache. The tag is 0 when nothing could be learnt. */
struct site sites_learn(uintptr_t address, bool is_running);

/* Call these around dlclose, with sampling held off. */
void sites_before_unload(void);
void sites_after_unload(void);

static inline unsigned site_module(const struct site *site)
{
    return site->tag >> ARCH_ADDRESS_BITS;
}

static inline struct site *site_set(uintptr_t address)
{
    return site_cache[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SITE_SET_BITS)];
}

/* address is not 0, and has at most ARCH_ADDRESS_BITS. */
static inline bool sites_find(uintptr_t address, struct site *found)
{
    struct site *set = site_set(address);
    for (int way = 0; way < SITE_WAYS; way++) {
        found->tag = LOAD(&set[way].tag);
        if ((found->tag ^ address) << (64 - ARCH_ADDRESS_BITS))
            continue;
        found->rule = set[way].rule;
        /* A writer changes the tag first. */
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        return LOAD(&set[way].tag) == found->tag;
    }
    return false;
}
