#include "collector/io/heavy.h"

#include "collector/stopwatch.h"

#define WAYS 4
#define SETS_MAX 128

/* A bar doubles whenever this many files have passed it, so their number is bounded, and a file with twice
 * the weight of that many others always passes. A small raw file or a large step has fewer. */
#define PASSES_MAX 16

enum bar { BAR_BYTES, BAR_CALLS, BAR_TIME, BAR_COUNT };
static const uint64_t first_bars[BAR_COUNT] = {
    [BAR_BYTES] = 16 << 10, [BAR_CALLS] = 128, [BAR_TIME] = 2000000};

struct candidate {
    uint64_t hash;
    uint64_t used;       /* by the stopwatch */
    uint32_t group, own; /* links to amounts */
    uint32_t has_passed;
    uint64_t amounts[FILE_COLUMNS];
};

/* In the raw file, for all of the rank's processes. */
struct watch {
    uint32_t passes[BAR_COUNT];
    struct candidate sets[][WAYS];
};

static size_t set_count(void)
{
    return MIN(arena.size >> 14, SETS_MAX - 1) + 1;
}

static struct watch *find_watch(bool may_add)
{
    static struct form form = {.description = {"io_watch", {{".link", "count"}}}};
    static struct watch *watch;
    if (LOAD(&watch))
        return watch;
    size_t size = sizeof *watch + set_count() * sizeof *watch->sets;
    uint64_t *link = (may_add ? ledger_entry : ledger_find)(&form, nullptr, "", 0), none = 0;
    void *fresh = may_add && link && !LOAD(link) ? arena_new(size, ARENA_PATHS) : nullptr;
    if (fresh)
        REPLACE(link, &none, arena_link(fresh));
    struct watch *found = link ? arena_at(LOAD(link), size) : nullptr;
    if (found)
        STORE(&watch, found);
    return found;
}

/* The file's own, or else the one of its set that was used the longest ago. */
static struct candidate *candidate_for(struct watch *watch, uint64_t hash)
{
    struct candidate *set = watch->sets[(hash * UINT64_C(0x9e3779b97f4a7c15) >> 32) % set_count()],
                     *oldest = set;
    for (struct candidate *candidate = set; candidate < set + WAYS; candidate++) {
        if (LOAD(&candidate->hash) == hash)
            return candidate;
        if (candidate->used < oldest->used)
            oldest = candidate;
    }
    return oldest;
}

static void move(struct candidate *candidate)
{
    uint64_t *from = arena_at(candidate->group, sizeof candidate->amounts);
    uint64_t *to = arena_at(LOAD(&candidate->own), sizeof candidate->amounts);
    for (size_t i = 0; from && to && i < FILE_COLUMNS; i++) {
        uint64_t amount = EXCHANGE(&candidate->amounts[i], 0), held = LOAD(&from[i]);
        while (amount && !REPLACE(&from[i], &held, excess(held, amount))) {
        }
        ADD(&to[i], MIN(amount, held));
    }
}

static bool passes_a_bar(struct watch *watch, struct candidate *candidate)
{
    const uint64_t *amounts = candidate->amounts;
    const uint64_t weights[BAR_COUNT] = {[BAR_BYTES] = amounts[FILE_BYTES_READ] + amounts[FILE_BYTES_WRITTEN],
                                         [BAR_CALLS] = amounts[FILE_CALLS],
                                         [BAR_TIME] = amounts[FILE_TIME]};
    uint32_t passes_max = MAX(MIN(arena.size >> 19, PASSES_MAX / files_crowding()), 2);
    for (size_t i = 0; i < BAR_COUNT; i++)
        if (weights[i] >> MIN(LOAD(&watch->passes[i]) / passes_max, 63) >= first_bars[i] &&
            !EXCHANGE(&candidate->has_passed, true)) {
            ADD(&watch->passes[i], 1);
            return true;
        }
    return false;
}

bool heavy_add(const struct file *file, const uint64_t change[FILE_COLUMNS])
{
    struct watch *watch = find_watch(true);
    if (!watch)
        return false;
    struct candidate *candidate = candidate_for(watch, file->grouped);
    if (LOAD(&candidate->hash) != file->grouped) {
        *candidate = (struct candidate){.group = arena_link(file->amounts)};
        STORE(&candidate->hash, file->grouped);
    }
    candidate->used = stopwatch_now();
    files_add(candidate->amounts, change);
    if (!LOAD(&candidate->own))
        return passes_a_bar(watch, candidate);
    /* Another descriptor of the file was promoted, and this one is to follow. */
    move(candidate);
    return true;
}

void heavy_move(uint64_t hash, uint64_t *amounts)
{
    struct watch *watch = find_watch(false);
    struct candidate *candidate = watch ? candidate_for(watch, hash) : nullptr;
    if (candidate && LOAD(&candidate->hash) == hash) {
        __atomic_store_n(&candidate->own, arena_link(amounts), __ATOMIC_SEQ_CST);
        move(candidate);
    }
}
