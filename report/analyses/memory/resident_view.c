/* Resident size and heap over time, in the bins of the timeline. */
#include <math.h>
#include <sys/param.h>

#include "common/heap_format.h"
#include "report/analyses/memory/memory.h"

#define BINS_FOR_PEOPLE 24
#define BINS_FOR_PROGRAMS 64
#define CHART_WIDTH 40
static_assert(BINS_FOR_PROGRAMS <= HEAP_BINS, "no rank's bins are wider than the view's");

/* Less than this outside the heap is what any program has. */
#define NOTABLE_REST (64 << 20)

static const struct column columns[] = {
    {"start", UNIT_SECONDS},       {"end", UNIT_SECONDS},
    {"ranks", UNIT_COUNT},         {"resident", UNIT_BYTES},
    {"resident_max", UNIT_BYTES},  {"resident_max_rank", UNIT_INDEX},
    {"heap", UNIT_BYTES},          {"heap_max", UNIT_BYTES},
    {"heap_max_rank", UNIT_INDEX}, {},
};

#define CHART_FIELD {"chart", "# resident, up to the heap's size  = the rest", LOOK_PLAIN, 1}

static const struct field layout_of_one[] = {
    {"start", "From", LOOK_PLAIN, 0},
    {"resident", "Resident", LOOK_PLAIN, 0},
    {"heap", "Heap", LOOK_PLAIN, 0},
    CHART_FIELD,
    {},
};

static const struct field layout_of_many[] = {
    {"start", "From", LOOK_PLAIN, 0},
    {"resident", "Resident", LOOK_PLAIN, 0},
    {"resident_max", "Max", LOOK_PLAIN, 2},
    {"resident_max_rank", "at rank", LOOK_PLAIN, 2},
    {"heap", "Heap", LOOK_PLAIN, 0},
    CHART_FIELD,
    {},
};

struct level {
    double sum, max;
    uint32_t max_rank, ranks;
};

struct history {
    const struct scope *scope;
    uint64_t start, end;
    uint32_t shift;
    uint64_t first, count; /* in bins since the epoch */
    uint32_t quantities[LEVEL_COUNT];
    uint32_t living[BINS_FOR_PROGRAMS]; /* ranks, between their first reading and their last */
    bool lacks_heap;                    /* some rank does */
    struct level levels[BINS_FOR_PROGRAMS][LEVEL_COUNT];
};

static void add_level(struct level *level, double bytes, uint32_t rank)
{
    if (bytes == 0)
        return;
    level->sum += bytes;
    level->ranks++;
    if (bytes > level->max || (bytes == level->max && rank < level->max_rank)) {
        level->max = bytes;
        level->max_rank = rank;
    }
}

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct history *history = argument;
    double highest[BINS_FOR_PROGRAMS][LEVEL_COUNT] = {};
    size_t first = history->count, last = 0;
    bool has_heap = false;
    for (const struct profile_entry *entry = details->entries;
         entry < details->entries + details->entry_count; entry++) {
        for (enum heap_level level = 0; level < LEVEL_COUNT; level++) {
            if (entry->quantity != history->quantities[level])
                continue;
            size_t bin = MIN(MAX(entry->number >> history->shift, history->first) - history->first,
                             history->count - 1);
            highest[bin][level] = fmax(highest[bin][level], (double)entry->amount);
            first = MIN(first, bin);
            last = MAX(last, bin);
            has_heap |= level == LEVEL_HEAP;
        }
    }
    history->lacks_heap |= !has_heap;
    for (size_t bin = first; bin <= last; bin++) {
        history->living[bin]++;
        for (enum heap_level level = 0; level < LEVEL_COUNT; level++)
            add_level(&history->levels[bin][level], highest[bin][level], history->scope->ranks[index]->rank);
    }
}

static struct history *read_history(struct scope *scope)
{
    static const struct raw_form form = HEAP_TIMELINE;
    struct history *history = POOL_NEW(scope->pool, struct history, 1);
    *history = (struct history){.scope = scope, .start = UINT64_MAX, .shift = RAW_MIN_SHIFT};
    for (size_t i = 0; i < scope->rank_count; i++) {
        history->start = MIN(history->start, scope->ranks[i]->start);
        history->end = MAX(history->end, MAX(scope->ranks[i]->start, scope->ranks[i]->end));
    }
    size_t most = MIN(MAX(scope_top(scope, BINS_FOR_PEOPLE), 2), BINS_FOR_PROGRAMS);
    while ((history->end >> history->shift) - (history->start >> history->shift) >= most)
        history->shift++;
    history->first = history->start >> history->shift;
    history->count = (history->end >> history->shift) - history->first + 1;
    for (enum heap_level level = 0; level < LEVEL_COUNT; level++) {
        history->quantities[level] = PROFILE_NONE;
        for (uint32_t i = 0; i < scope->profile->quantity_count; i++)
            if (!strcmp(scope->profile->quantities[i].ledger, form.ledger) &&
                !strcmp(scope->profile->quantities[i].name, form.columns[level].name))
                history->quantities[level] = i;
    }
    return scope_each_rank(scope, READ_ENTRIES, add_rank, history) < 0 ? nullptr : history;
}

/* A sum that lacked a rank would look like a dip. */
static double sum_of(const struct history *history, size_t bin, enum heap_level which)
{
    const struct level *level = &history->levels[bin][which];
    bool is_whole = which == LEVEL_HEAP ? !history->lacks_heap : level->ranks == history->living[bin];
    return is_whole && history->living[bin] ? level->sum : NAN;
}

static const char *chart(struct pool *pool, double resident, double heap, double whole)
{
    char *text = pool_array(pool, CHART_WIDTH + 1, 1);
    for (size_t at = 0; at < CHART_WIDTH && (at + 0.5) * whole < resident * CHART_WIDTH; at++)
        text[at] = (at + 0.5) * whole < heap * CHART_WIDTH ? '#' : '=';
    return text;
}

static void put_bin(struct table *table, const struct history *history, size_t bin)
{
    uint64_t start = (history->first + bin) << history->shift;
    table_number(table, span_seconds(history->start, start));
    table_number(table,
                 span_seconds(history->start, MIN(start + (UINT64_C(1) << history->shift), history->end)));
    table_number(table, history->living[bin]);
    for (enum heap_level which = 0; which < LEVEL_COUNT; which++) {
        const struct level *level = &history->levels[bin][which];
        table_number(table, sum_of(history, bin, which));
        table_number(table, if_known(level->max));
        table_number(table, level->ranks ? (double)level->max_rank : NAN);
    }
}

static void explain_gap(struct table *table, const struct history *history, double resident, double heap)
{
    double notable = (double)NOTABLE_REST * (double)history->scope->rank_count;
    if (resident > 2 * heap && resident - heap > notable)
        table_note(table,
                   "Most of the resident size is outside the heap: static arrays, stacks, mappings, or freed "
                   "memory that the allocator keeps.");
    else if (heap > 2 * resident && heap - resident > notable)
        table_note(table, "Most of the heap is not resident: it was never written to, or was swapped out.");
}

static struct table *build(struct scope *scope)
{
    const struct history *history = read_history(scope);
    if (!history)
        return nullptr;
    double resident = NAN, heap = NAN;
    for (size_t bin = 0; bin < history->count; bin++) {
        resident = fmax(resident, sum_of(history, bin, LEVEL_RESIDENT));
        heap = fmax(heap, sum_of(history, bin, LEVEL_HEAP));
    }
    struct table *table = table_create(scope->pool, "resident", columns);
    if (scope->query.for_people)
        table_add_column(table, "chart", UNIT_TEXT);
    for (size_t bin = 0; bin < history->count; bin++) {
        put_bin(table, history, bin);
        if (scope->query.for_people)
            table_text(table, chart(scope->pool, sum_of(history, bin, LEVEL_RESIDENT),
                                    sum_of(history, bin, LEVEL_HEAP), resident));
    }
    table->layout = scope->rank_count > 1 ? layout_of_many : layout_of_one;
    table->chart = (struct chart){CHART_LINES, .x = "start", .values = {"resident", "heap"}};
    table->title = pool_printf(scope->pool, "Resident size and heap of %s", say_measured_ranks(scope));
    table_note(table, "A row has %s highest in %s.", scope->rank_count > 1 ? "the sum of each rank's" : "the",
               say_seconds(to_seconds(ldexp(1, (int)history->shift))).text);
    explain_gap(table, history, resident, heap);
    return table;
}

const struct view resident_view = {"resident", 0, build};
