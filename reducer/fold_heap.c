#include "reducer/fold_heap.h"

#include <string.h>
#include <sys/param.h>

#include "common/heap_format.h"
#include "common/raw_format.h"

static uint32_t form_number(const struct raw *raw, const struct raw_form *form)
{
    for (uint32_t i = 0; i < raw->form_count; i++)
        if (memcmp(&raw->forms[i], form, sizeof *form) == 0)
            return i;
    return RAW_FORMS;
}

/* It rose from the middle of the rank's life, or earlier, into its last quarter, and most of it stayed. */
static bool grew_to_the_end(const uint64_t *amounts, const struct raw *raw)
{
    struct heap_streak streak = heap_streak_of(amounts[HEAP_GROWING]);
    uint64_t life = heap_beat(raw->end, raw->start);
    return streak.first < streak.last && streak.first <= life / 2 && streak.last >= life - life / 4 &&
           amounts[HEAP_NEVER_FREED] >= amounts[HEAP_HIGH] / 2;
}

static void settle_paths(struct raw *raw, uint64_t peak)
{
    uint32_t form = form_number(raw, &(struct raw_form)HEAP_METRICS);
    for (struct raw_amounts *path = raw->amounts; path < raw->amounts + raw->amounts_count; path++) {
        uint64_t *amounts = path->amounts;
        if (path->form != form)
            continue;
        /* The copy of a running rank's file can have a later peak here than in the rank's entry. */
        if (amounts[HEAP_SAVED_PEAK] < peak)
            amounts[HEAP_AT_PEAK] = amounts[HEAP_LIVE];
        amounts[HEAP_GROWING] = grew_to_the_end(amounts, raw) ? amounts[HEAP_NEVER_FREED] : 0;
    }
}

static void settle_timeline(struct raw *raw, const uint64_t *rank)
{
    uint32_t form = form_number(raw, &(struct raw_form)HEAP_TIMELINE);
    uint64_t widenings = MIN(rank[HEAP_WIDENINGS], RAW_WIDENINGS_MAX), shift = RAW_MIN_SHIFT + widenings;
    for (struct raw_entry *bin = raw->entries; bin < raw->entries + raw->entry_count; bin++) {
        if (bin->form != form)
            continue;
        bin->number = ((raw->start >> shift) + bin->number) << shift;
        for (enum heap_level level = 0; level < LEVEL_COUNT; level++)
            bin->amounts[level] = heap_cell_bytes(bin->amounts[heap_column(level, widenings)], widenings);
        if (!heap_is_known(rank[HEAP_PEAK], rank[HEAP_UNSEEN]))
            bin->amounts[LEVEL_HEAP] = 0;
    }
}

void fold_heap(struct raw *raw)
{
    uint32_t form = form_number(raw, &(struct raw_form)HEAP_RANK);
    for (size_t i = 0; form < RAW_FORMS && i < raw->entry_count; i++) {
        if (raw->entries[i].form != form)
            continue;
        const uint64_t *rank = raw->entries[i].amounts;
        /* An allocation is a sign of life, also in a rank that was killed long after its last sample. */
        if (rank[HEAP_CHANGED] < INT64_MAX / 2)
            raw->end = MAX(raw->end, rank[HEAP_CHANGED]);
        settle_paths(raw, rank[HEAP_PEAK]);
        settle_timeline(raw, rank);
        return;
    }
}
