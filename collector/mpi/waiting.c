#include "collector/mpi/waiting.h"

/* In bytes a nanosecond: what a transfer is never expected to beat, and what none can. */
#define BRISK 8
#define IMPOSSIBLE 64
/* In nanoseconds a byte: what is assumed without experience, and what is too slow to be transfer. */
#define ASSUMED 1
#define SLOWEST 10
/* Caches and contention make equal transfers differ by up to this factor. */
#define SLACK 4
/* Smaller messages can be delivered before they are asked for, which is no exception for them. */
#define LARGE_WORK 65536

/* Four for each power of two. */
static uint64_t class_of(uint64_t work)
{
    int shift = 61 - __builtin_clzll(work | 4);
    return (uint64_t)shift * 4 + (work >> shift);
}

/* It follows quicker calls at once, and slower ones reluctantly. */
static uint64_t revised(uint64_t usual, uint64_t seen)
{
    if (seen * SLACK < usual)
        return seen;
    return seen < usual ? (usual + seen) / 2 : usual + (seen - usual) / 32;
}

uint64_t waiting_in(struct experience *experience, const void *place, const void *peer, uint64_t work,
                    uint64_t time)
{
    uint64_t kind = (uintptr_t)place * UINT64_C(0x9e3779b97f4a7c15) +
                    (uintptr_t)peer * UINT64_C(0xc2b2ae3d27d4eb4f) +
                    class_of(work) * UINT64_C(0xd6e8feb86659fd93);
    struct memory *memory = &experience->memories[kind >> (64 - EXPERIENCE_BITS)];
    bool is_known = memory->kind == kind;
    if (time > work * SLOWEST || (is_known && time > memory->usual * SLACK))
        return excess(time, is_known ? memory->usual : work * ASSUMED);
    /* The transfer was over before the call, which so says nothing of its length. */
    if (work > LARGE_WORK && time < work / IMPOSSIBLE)
        return 0;
    uint64_t seen = MAX(time, work / BRISK);
    *memory = (struct memory){kind, is_known ? revised(memory->usual, seen) : seen};
    return 0;
}
