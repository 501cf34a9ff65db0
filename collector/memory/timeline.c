#include "collector/memory/timeline.h"

#include "collector/memory/heap.h"

static uint64_t *bin_at(size_t number)
{
    static struct form form = {.description = HEAP_TIMELINE};
    static uint64_t *bins[HEAP_BINS];
    if (!LOAD(&bins[number]))
        STORE(&bins[number], ledger_entry(&form, nullptr, "", number));
    return LOAD(&bins[number]);
}

static void raise_bin(size_t number, enum heap_level level, uint64_t widenings, uint64_t bytes)
{
    uint64_t *bin = bytes ? bin_at(number) : nullptr, cell = heap_cell(bytes, widenings);
    if (bin)
        RAISE_TO (&bin[heap_column(level, widenings)], cell)
            ;
}

static uint64_t current_widenings(void)
{
    uint64_t widenings = LOAD(&heap_rank[HEAP_WIDENINGS]);
    return MIN(widenings, RAW_WIDENINGS_MAX);
}

/* Any number of threads may do this at once, and any of them be killed. */
static void widen(uint64_t widenings)
{
    uint64_t offset = (arena.header->start >> (RAW_MIN_SHIFT + widenings)) % 2;
    for (size_t number = 0; number < HEAP_BINS; number++) {
        const uint64_t *bin = bin_at(number);
        for (enum heap_level level = 0; bin && level < LEVEL_COUNT; level++)
            raise_bin((offset + number) / 2, level, widenings + 1,
                      heap_cell_bytes(LOAD(&bin[heap_column(level, widenings)]), widenings));
    }
    REPLACE(&heap_rank[HEAP_WIDENINGS], &widenings, widenings + 1);
}

void timeline_raise(enum heap_level level, uint64_t from, uint64_t to, uint64_t bytes)
{
    uint64_t start = arena.header->start, widenings;
    do {
        widenings = current_widenings();
        uint64_t last = raw_bin_at(to, start, RAW_MIN_SHIFT + widenings);
        if (last >= HEAP_BINS && widenings < RAW_WIDENINGS_MAX)
            widen(widenings);
        for (uint64_t number = raw_bin_at(from, start, RAW_MIN_SHIFT + widenings);
             last < HEAP_BINS && number <= last; number++)
            raise_bin(number, level, widenings, bytes);
    } while (widenings != current_widenings());
}

uint64_t timeline_width(void)
{
    return UINT64_C(1) << (RAW_MIN_SHIFT + current_widenings());
}
