/* The rank's raw file as shared memory. Safe in the signal handler, from any number of processes at
 * once. Links are checked before use: a program's stray write must not become a crash of ours. */
#pragma once

#include "collector/sys.h"
#include "common/raw_format.h"

extern struct arena {
    struct raw_file_header *header;
    size_t size;
} arena SHARED(arena);

/* Takes over a mapping of the file. Fails when the file system cannot back even the header. */
bool arena_attach(void *mapping, size_t size);

/* Returns the link to zeroed memory, or 0 when there is no room. */
uint32_t arena_allocate(size_t size, size_t alignment);

/* nullptr for a link that leads nowhere. */
static inline void *arena_at(uint32_t link, size_t size)
{
    return link && link % 8 == 0 && link + size <= arena.size ? (char *)arena.header + link : nullptr;
}

static inline uint32_t arena_link(const void *record)
{
    return (uint32_t)((const char *)record - (const char *)arena.header);
}

/* Call paths may not take the last of the room, so that the books stay whole. */
enum arena_use { ARENA_PATHS, ARENA_BOOKS, ARENA_FIND_ONLY };

/* A zeroed record, or nullptr when there is no room. */
void *arena_new(size_t size, enum arena_use use) SHARED(arena_new);

/* Finds a key in the map whose root link is *map, adding it if need be. nullptr when there is no room. */
struct raw_file_node *arena_node(uint32_t *map, uint64_t key, enum arena_use use) SHARED(arena_node);

static inline void arena_report(enum raw_trouble trouble)
{
    SET_BITS(&arena.header->troubles, trouble);
}
