/* The memory analysis's amounts in a raw file. So that no update takes more than a few stores, and a kill
 * between any two leaves them valid, some are kept in a form that the fold completes. */
#pragma once

#include "common/raw.h"

/* By call path. */
enum {
    HEAP_ALLOCATED,
    HEAP_ALLOCATIONS,
    HEAP_NEVER_FREED,
    /* A new peak touches no path. A path that changes for the first time since then saves what it held, and
     * which peak that was; the others still hold what they did. */
    HEAP_AT_PEAK,
    HEAP_SAVED_PEAK,
    HEAP_LIVE, /* in processes that still run */
    /* A streak, which the fold turns into what was never freed if that grew to the end, or else 0. */
    HEAP_GROWING,
    HEAP_HIGH, /* what was live at the streak's last rise */
};
#define HEAP_METRICS                                                                                         \
    {                                                                                                        \
        "",                                                                                                  \
        {                                                                                                    \
            {"memory_allocated", "bytes"}, {"memory_allocations", "count"}, {"memory_never_freed", "bytes"}, \
                {"memory_at_peak", "bytes"}, {".saved_peak", "bytes"}, {".live", "bytes"},                   \
                {"memory_growing", "bytes"}, {".high", "bytes"}                                              \
        }                                                                                                    \
    }

/* A run of new highs with no long wait between them, in beats since the rank's start. */
struct heap_streak {
    uint32_t first, last;
};

static inline uint32_t heap_beat(uint64_t instant, uint64_t start)
{
    return instant > start ? (uint32_t)((instant - start) >> 22) : 0;
}

static inline struct heap_streak heap_streak_of(uint64_t amount)
{
    return (struct heap_streak){(uint32_t)(amount >> 32), (uint32_t)amount};
}

static inline uint64_t heap_streak_amount(struct heap_streak streak)
{
    return (uint64_t)streak.first << 32 | streak.last;
}

/* One entry for the rank. */
enum {
    HEAP_PEAK,
    HEAP_UNSEEN, /* the resident size of the largest process whose allocator could not be watched */
    HEAP_TOTAL,  /* of HEAP_LIVE */
    HEAP_WIDENINGS,
    HEAP_CHANGED,       /* when the total last did */
    HEAP_RESIDENT_READ, /* when any process last did that */
    HEAP_PROCESSES,     /* a link to the probe's list of them */
    HEAP_CHECKED_PEAK,  /* the peak when killed processes were last looked for */
};
#define HEAP_RANK                                                                                            \
    {                                                                                                        \
        "memory",                                                                                            \
        {                                                                                                    \
            {"peak", "bytes"}, {"unseen", "bytes"}, {".total", "bytes"}, {".widenings", "count"},            \
                {".changed", "ns"}, {".resident_read", "ns"}, {".processes", "count"},                       \
                {".checked_peak", "bytes"}                                                                   \
        }                                                                                                    \
    }

/* A heap says little of a rank that also had a larger process, of whose heap nothing is known. */
static inline bool heap_is_known(uint64_t peak, uint64_t unseen)
{
    return unseen <= peak;
}

/* An entry for each bin, which the fold numbers by its start. Bins are aligned as those of raw_track. Each
 * level has two rows, as a widening copies one into the other. A cell holds its count of widenings above its
 * bytes, so that a newer one always outweighs an older and no row needs clearing. */
enum heap_level { LEVEL_RESIDENT, LEVEL_HEAP, LEVEL_COUNT };
#define HEAP_BINS 66
#define HEAP_CELL_BITS 56
#define HEAP_TIMELINE                                                                                        \
    {                                                                                                        \
        "memory_timeline",                                                                                   \
        {                                                                                                    \
            {"resident", "bytes"}, {"heap", "bytes"}, {".odd_resident", "bytes"}, {".odd_heap", "bytes"}     \
        }                                                                                                    \
    }

static inline size_t heap_column(enum heap_level level, uint64_t widenings)
{
    return widenings % 2 * LEVEL_COUNT + level;
}

static inline uint64_t heap_cell(uint64_t bytes, uint64_t widenings)
{
    return widenings << HEAP_CELL_BITS | bytes % (UINT64_C(1) << HEAP_CELL_BITS);
}

static inline uint64_t heap_cell_bytes(uint64_t cell, uint64_t widenings)
{
    return cell >> HEAP_CELL_BITS == widenings ? heap_cell(cell, 0) : 0;
}
