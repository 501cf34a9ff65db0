/* Runs in the signal handler. */
#include "collector/arena.h"

#include <errno.h>
#include <linux/futex.h>

/* Enough for the slots and timelines of a few hundred more threads. */
#define RESERVE (1 << 20)

struct arena arena;

/* A store into a hole of a full file system raises SIGBUS. The same store made by the kernel fails with
 * EFAULT instead; this one adds 0, atomically, so it is harmless beside other writers. */
static bool back_page(char *page)
{
    return SYS(futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page, FUTEX_OP(FUTEX_OP_ADD, 0, 0, 0)) != -EFAULT;
}

static bool back_up_to(uint64_t end)
{
    for (uint32_t backed = LOAD(&arena.header->backed); backed < end;) {
        if (!back_page((char *)arena.header + (backed & -SYS_PAGE)))
            return false;
        backed = (backed & -SYS_PAGE) + SYS_PAGE;
        RAISE_TO (&arena.header->backed, backed)
            ;
    }
    return true;
}

bool arena_attach(void *mapping, size_t size)
{
    static_assert(sizeof *arena.header <= SYS_PAGE, "the header fits the first page");
    if (!back_page(mapping))
        return false;
    /* The file's last byte is written to give it its size, perhaps by a second process and late. */
    arena = (struct arena){mapping, size - 1};
    return true;
}

uint32_t arena_allocate(size_t size, size_t alignment)
{
    uint64_t allocated = LOAD(&arena.header->allocated), start;
    do {
        start = roundup(sizeof *arena.header + allocated, alignment);
        if (allocated > arena.size || start + size > arena.size) {
            arena_report(RAW_TROUBLE_BUDGET);
            return 0;
        }
        if (!back_up_to(start + size)) {
            arena_report(RAW_TROUBLE_DISK_FULL);
            return 0;
        }
    } while (!REPLACE(&arena.header->allocated, &allocated, start + size - sizeof *arena.header));
    return (uint32_t)start;
}

void *arena_new(size_t size, enum arena_use use)
{
    if (use == ARENA_PATHS && sizeof *arena.header + LOAD(&arena.header->allocated) + size >
                                  arena.size - MIN(arena.size / 8, RESERVE)) {
        arena_report(RAW_TROUBLE_BUDGET);
        return nullptr;
    }
    return arena_at(arena_allocate(size, 8), size);
}

struct raw_file_node *arena_node(uint32_t *map, uint64_t key, enum arena_use use)
{
    /* Multiplying by an odd number is one-to-one, so 64 choices tell any two keys apart. */
    uint64_t hash = key * UINT64_C(0x9e3779b97f4a7c15);
    struct raw_file_node *fresh = nullptr;
    for (int depth = 0; depth <= 64; depth++, hash <<= 1) {
        uint32_t link = LOAD(map);
        if (!link) {
            if (use == ARENA_FIND_ONLY || (!fresh && !(fresh = arena_new(sizeof *fresh, use))))
                return nullptr;
            fresh->key = key;
            if (REPLACE(map, &link, arena_link(fresh)))
                return fresh;
        }
        struct raw_file_node *node = arena_at(link, sizeof *node);
        if (!node || node->key == key)
            return node;
        map = &node->siblings[hash >> 63];
    }
    return nullptr;
}
