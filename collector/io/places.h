/* What is kept about a call path beside its metrics: whose calls it makes, and on which files it spends its
 * time. A place belongs to one thread. */
#pragma once

#include "collector/io/files.h"
#include "collector/io/mpi_role.h"
#include "collector/thread.h"

struct place {
    uint64_t hash;     /* as the reports can compute it from the call path; 0 if that is not known */
    uint32_t patterns; /* a map: the hash of a pattern -> link to its times */
    uint32_t pattern_count;
    uint32_t others; /* link to the times of all further patterns */
    uint64_t last;   /* the upper half of the last pattern's hash, above the link to its times */
    bool is_full;
    enum mpi_role role;
};

/* The place of the current call, whose link is then stored. Never nullptr. */
struct place *places_learn(struct thread *thread, const void *callee, uint64_t *link);

uint64_t *places_find_times(struct thread *thread, struct place *place, const struct file *file,
                            uint64_t place_time);

/* One for each enum effect_kind, and never nullptr. `place_time` is what the place has spent so far. */
static inline uint64_t *places_times(struct thread *thread, struct place *place, const struct file *file,
                                     uint64_t place_time)
{
    uint64_t last = place->last;
    uint64_t *times =
        (last ^ file->pattern) >> 32 ? nullptr : arena_at((uint32_t)last, RAW_COLUMNS * sizeof *times);
    return times ?: places_find_times(thread, place, file, place_time);
}
