#include "collector/memory/heap.h"

#include "collector/memory/timeline.h"
#include "collector/slots.h"

/* Killed processes are looked for before the peak rises by this much, and as resident sizes are read. */
#define UNCHECKED_RISE (256 << 10)
#define CHECK_INTERVAL (NS_PER_SECOND / 200)
#define READINGS_PER_CHECK 16
/* A new high is a rise when it is beyond what chance does to a steady heap. */
#define RISE_FRACTION 16
#define LEAST_RISE (128 << 10)

/* One for each slot that has kept a process's books. It outlives exec and a kill, which tell no one, so that
 * whoever comes next can take what it held out of the rank's heap. */
struct heap_process {
    uint64_t owner; /* of that slot; 0 once the process is out of the books */
    uint64_t resident;
    uint32_t slot, next;
    uint32_t holdings; /* a map from the link of a path's amounts to its live bytes, as a node's time */
};

struct form heap_metrics = {.description = HEAP_METRICS};
uint64_t *heap_rank;

static struct heap_process *own;
static uint32_t unplaced;

/* The list runs towards the arena's start, which also bounds a walk through a damaged one. */
static struct heap_process *next_process(const struct heap_process *record)
{
    return record->next < arena_link(record) ? arena_at(record->next, sizeof *record) : nullptr;
}

#define FOR_EACH_PROCESS(record)                                                                             \
    for (struct heap_process * (record) = arena_at(LOAD(&heap_rank[HEAP_PROCESSES]), sizeof *(record));      \
         (record); (record) = next_process(record))

static uint64_t *amounts_of(const struct raw_file_node *holding)
{
    return holding ? arena_at(holding->key, RAW_COLUMNS * sizeof(uint64_t)) : nullptr;
}

/* What is live is read first: no change comes before the store that ends the saving, so threads that race
 * here save the same. */
static void save_peak(uint64_t *amounts)
{
    uint64_t live = LOAD(&amounts[HEAP_LIVE]), peak = LOAD(&heap_rank[HEAP_PEAK]);
    if (LOAD(&amounts[HEAP_SAVED_PEAK]) < peak) {
        STORE(&amounts[HEAP_AT_PEAK], live);
        STORE(&amounts[HEAP_SAVED_PEAK], peak);
    }
}

/* The heap stood at `bytes` from its last change until now. */
static void draw_level(uint64_t bytes, uint64_t now)
{
    timeline_raise(LEVEL_HEAP, LOAD(&heap_rank[HEAP_CHANGED]) ?: now, now, bytes);
    STORE(&heap_rank[HEAP_CHANGED], now);
}

/* Never more than is held, as a thread can free a block while its process leaves the books. */
static void release(struct raw_file_node *holding, uint64_t *amounts, uint64_t bytes)
{
    uint64_t held = LOAD(&holding->time);
    while (held && !REPLACE(&holding->time, &held, excess(held, bytes))) {
    }
    if (!held)
        return;
    ADD(&heap_rank[HEAP_TOTAL], -MIN(held, bytes));
    save_peak(amounts);
    ADD(&amounts[HEAP_LIVE], -MIN(held, bytes));
}

static void release_all(uint32_t link, int depth)
{
    struct raw_file_node *holding = arena_at(link, sizeof *holding);
    uint64_t *amounts = amounts_of(holding);
    if (!amounts || depth > 64)
        return;
    release(holding, amounts, UINT64_MAX);
    release_all(LOAD(&holding->siblings[0]), depth + 1);
    release_all(LOAD(&holding->siblings[1]), depth + 1);
}

static void close_books(struct heap_process *record, uint64_t now)
{
    draw_level(LOAD(&heap_rank[HEAP_TOTAL]), now);
    STORE(&record->resident, 0);
    release_all(LOAD(&record->holdings), 0);
}

static void drop_killed(uint64_t now)
{
    FOR_EACH_PROCESS(record)
    {
        uint64_t owner = LOAD(&record->owner);
        if (record != own && owner && slots_owner_is_gone(owner) && REPLACE(&record->owner, &owner, 0))
            close_books(record, now);
    }
}

static struct heap_process *record_of(uint32_t slot)
{
    FOR_EACH_PROCESS(record)
    {
        if (record->slot == slot)
            return record;
    }
    for (;;) {
        uint64_t first = LOAD(&heap_rank[HEAP_PROCESSES]);
        struct heap_process *fresh = arena_new(sizeof *fresh, ARENA_BOOKS);
        if (!fresh)
            return nullptr;
        *fresh = (struct heap_process){.slot = slot, .next = (uint32_t)first};
        if (REPLACE(&heap_rank[HEAP_PROCESSES], &first, arena_link(fresh)))
            return fresh;
    }
}

static uint32_t find_holding(const uint64_t *amounts, enum arena_use use)
{
    bool is_in_arena = (uintptr_t)amounts - (uintptr_t)arena.header < arena.size;
    struct raw_file_node *holding =
        is_in_arena ? arena_node(&own->holdings, arena_link(amounts), use) : nullptr;
    return holding ? arena_link(holding) : 0;
}

bool heap_begin_process(struct thread *thread)
{
    static struct form rank = {.description = HEAP_RANK};
    if (!thread->owns_slot || !(heap_rank = ledger_entry(&rank, nullptr, "", 0)) ||
        !(own = record_of(arena_link(process.books))))
        return false;
    close_books(own, sys_time_of_day());
    STORE(&own->owner, process.books->owner);

    unplaced = find_holding(calls_unplaced(thread, &heap_metrics, RAW_OWNER_TRUNCATED), ARENA_BOOKS);
    return unplaced;
}

void heap_end_process(void)
{
    close_books(own, sys_time_of_day());
    STORE(&own->owner, 0);
}

uint32_t heap_holding(const uint64_t *amounts)
{
    return find_holding(amounts, ARENA_PATHS) ?: unplaced;
}

/* A streak ends when the wait for a rise is a third of the rank's age. */
static void follow_growth(uint64_t *amounts, uint64_t live, uint64_t now)
{
    uint64_t high = LOAD(&amounts[HEAP_HIGH]);
    if (live < high + high / RISE_FRACTION + LEAST_RISE)
        return;
    struct heap_streak streak = heap_streak_of(LOAD(&amounts[HEAP_GROWING]));
    uint32_t beat = heap_beat(now, arena.header->start);
    if (excess(beat, streak.last) > beat / 3)
        streak.first = beat;
    streak.last = beat;
    STORE(&amounts[HEAP_GROWING], heap_streak_amount(streak));
    STORE(&amounts[HEAP_HIGH], live);
}

void heap_add(uint32_t link, struct weight allocated, uint64_t held, uint64_t now)
{
    struct raw_file_node *holding = arena_at(link, sizeof *holding);
    uint64_t *amounts = amounts_of(holding);
    if (!amounts)
        return;
    uint64_t total = LOAD(&heap_rank[HEAP_TOTAL]);
    draw_level(total, now);
    if (total + held > LOAD(&heap_rank[HEAP_CHECKED_PEAK]) + UNCHECKED_RISE) {
        drop_killed(now);
        STORE(&heap_rank[HEAP_CHECKED_PEAK],
              MAX(LOAD(&heap_rank[HEAP_TOTAL]) + held, LOAD(&heap_rank[HEAP_PEAK])));
    }
    ADD(&amounts[HEAP_ALLOCATED], allocated.bytes);
    ADD(&amounts[HEAP_ALLOCATIONS], allocated.blocks);
    ADD(&amounts[HEAP_NEVER_FREED], held);
    save_peak(amounts);
    follow_growth(amounts, ADD(&amounts[HEAP_LIVE], held) + held, now);
    total = ADD(&heap_rank[HEAP_TOTAL], held) + held;
    ADD(&holding->time, held);
    RAISE_TO (&heap_rank[HEAP_PEAK], total)
        ;
    timeline_raise(LEVEL_HEAP, now, now, total);
}

void heap_remove(uint32_t link, uint64_t bytes, uint64_t now)
{
    struct raw_file_node *holding = arena_at(link, sizeof *holding);
    uint64_t *amounts = amounts_of(holding);
    if (!amounts)
        return;
    draw_level(LOAD(&heap_rank[HEAP_TOTAL]), now);
    ADD(&amounts[HEAP_NEVER_FREED], -bytes);
    release(holding, amounts, bytes);
}

uint64_t heap_share_resident(uint64_t size, uint64_t now)
{
    static unsigned readings;
    uint64_t largest = 0;
    /* Where many processes read, few need look. */
    if (excess(now, LOAD(&heap_rank[HEAP_RESIDENT_READ])) > CHECK_INTERVAL ||
        ++readings % READINGS_PER_CHECK == 0)
        drop_killed(now);
    draw_level(LOAD(&heap_rank[HEAP_TOTAL]), now);
    STORE(&own->resident, size);
    FOR_EACH_PROCESS(record)
    {
        if (record != own)
            largest = MAX(largest, LOAD(&record->resident));
    }
    return largest;
}
