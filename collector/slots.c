#include "collector/slots.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "collector/arena.h"

/* Linux's ids have 22 bits, and mean something only within their PID namespace. */
#define ID_BITS 22
#define PROCESS_OF(owner) ((owner) >> ID_BITS)
#define NAMESPACE_OF(owner) ((owner) >> 2 * ID_BITS)
#define PID_OF(owner) (PROCESS_OF(owner) % (1 << ID_BITS))

static uint64_t first_thread;

static uint64_t owner_of(uint64_t process, int tid)
{
    return process << ID_BITS | (uint64_t)tid;
}

void slots_begin_process(int pid)
{
    struct stat namespace = {};
    SYS(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &namespace, 0);
    first_thread = owner_of(namespace.st_ino << ID_BITS | (uint64_t)pid, pid);
}

static struct raw_file_slot *claim_free(uint64_t owner)
{
    FOR_EACH_SLOT (slot) {
        uint64_t none = 0;
        if (!LOAD(&slot->owner) && REPLACE(&slot->owner, &none, owner))
            return slot;
    }
    return nullptr;
}

bool slots_owner_is_gone(uint64_t owner)
{
    return NAMESPACE_OF(owner) == NAMESPACE_OF(first_thread) && SYS(kill, PID_OF(owner), 0) == -ESRCH;
}

/* A killed process keeps its slots. */
static struct raw_file_slot *claim_orphan(uint64_t owner)
{
    uint64_t alive = PID_OF(owner);
    FOR_EACH_SLOT (slot) {
        uint64_t holder = LOAD(&slot->owner), pid = PID_OF(holder);
        if (holder && (NAMESPACE_OF(holder) != NAMESPACE_OF(owner) || pid == alive || pid == PID_OF(owner)))
            continue;
        if (pid && !slots_owner_is_gone(holder))
            alive = pid;
        else if (REPLACE(&slot->owner, &holder, owner))
            return slot;
    }
    return nullptr;
}

static struct raw_file_slot *append(uint64_t owner)
{
    for (;;) {
        struct raw_file_slot *last = &arena.header->first_slot;
        FOR_EACH_SLOT (slot) {
            last = slot;
        }
        struct raw_file_slot *fresh =
            arena_at(arena_allocate(sizeof *fresh, RAW_RECORD_ALIGNMENT), sizeof *fresh);
        if (!fresh)
            return nullptr;
        fresh->owner = owner;
        uint32_t none = 0;
        if (REPLACE(&last->next, &none, arena_link(fresh)))
            return fresh;
        if (!slots_next(last))
            return nullptr;
    }
}

struct raw_file_slot *slots_claim(int tid)
{
    uint64_t owner = owner_of(PROCESS_OF(first_thread), tid);
    struct raw_file_slot *slot = claim_free(owner);
    if (!slot)
        slot = claim_orphan(owner);
    return slot ? slot : append(owner);
}

void slots_release(struct raw_file_slot *slot)
{
    STORE(&slot->owner, 0);
}

struct raw_file_slot *slots_release_threads(void)
{
    struct raw_file_slot *first = nullptr;
    FOR_EACH_SLOT (slot) {
        uint64_t holder = LOAD(&slot->owner);
        if (holder == first_thread)
            first = slot;
        else if (PROCESS_OF(holder) == PROCESS_OF(first_thread))
            slots_release(slot);
    }
    return first;
}
