#include "collector/slots.h"

#include <errno.h>

#include "collector/arena.h"

#define OWNER(pid, tid) ((uint64_t)(pid) << 32 | (uint32_t)(tid))
#define PID_OF(owner) ((int)((owner) >> 32))

/* Slots are appended in the order of their places, which also bounds a walk through a damaged list. */
static struct raw_file_slot *next_slot(struct raw_file_slot *slot)
{
    uint32_t next = LOAD(&slot->next);
    return next > arena_link(slot) ? arena_at(next, sizeof *slot) : NULL;
}

#define FOR_EACH_SLOT(slot)                                                                                  \
    for (struct raw_file_slot * (slot) = &arena.header->first_slot; (slot); (slot) = next_slot(slot))

static struct raw_file_slot *claim_free(uint64_t owner)
{
    FOR_EACH_SLOT (slot) {
        uint64_t none = 0;
        if (!LOAD(&slot->owner) && REPLACE(&slot->owner, &none, owner))
            return slot;
    }
    return NULL;
}

/* A killed process keeps its slots. One in another PID namespace can be taken for dead, and then two
 * threads share a slot, which loses nothing. */
static struct raw_file_slot *claim_orphan(uint64_t owner)
{
    int alive = PID_OF(owner);
    FOR_EACH_SLOT (slot) {
        uint64_t holder = LOAD(&slot->owner);
        if (PID_OF(holder) == alive || PID_OF(holder) == PID_OF(owner))
            continue;
        if (PID_OF(holder) > 0 && SYS(kill, PID_OF(holder), 0) != -ESRCH)
            alive = PID_OF(holder);
        else if (REPLACE(&slot->owner, &holder, owner))
            return slot;
    }
    return NULL;
}

static struct raw_file_slot *append(uint64_t owner)
{
    for (;;) {
        struct raw_file_slot *last = NULL;
        FOR_EACH_SLOT (slot) {
            last = slot;
        }
        struct raw_file_slot *fresh =
            arena_at(arena_allocate(sizeof *fresh, RAW_RECORD_ALIGNMENT), sizeof *fresh);
        if (!fresh)
            return NULL;
        fresh->owner = owner;
        uint32_t none = 0;
        if (REPLACE(&last->next, &none, arena_link(fresh)))
            return fresh;
        if (!next_slot(last))
            return NULL;
    }
}

struct raw_file_slot *slots_claim(int pid, int tid)
{
    struct raw_file_slot *slot = claim_free(OWNER(pid, tid));
    if (!slot)
        slot = claim_orphan(OWNER(pid, tid));
    return slot ? slot : append(OWNER(pid, tid));
}

void slots_release(struct raw_file_slot *slot)
{
    STORE(&slot->owner, 0);
}

struct raw_file_slot *slots_release_threads(int pid)
{
    struct raw_file_slot *first = NULL;
    FOR_EACH_SLOT (slot) {
        uint64_t holder = LOAD(&slot->owner);
        if (holder == OWNER(pid, pid))
            first = slot;
        else if (PID_OF(holder) == pid)
            slots_release(slot);
    }
    return first;
}
