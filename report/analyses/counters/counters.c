#include "report/analyses/counters/counters.h"

#include <math.h>
#include <string.h>

#include "common/util.h"

#define LINE_WIDTH 95
#define MULTIPLEXED " (multiplexed)"
#define LEAST_COMPUTE 0.7
#define WHOLE_ENOUGH 0.95

enum unit counters_column_unit(enum formula_unit unit)
{
    static const enum unit units[FORMULA_UNIT_COUNT] = {
        [FORMULA_NUMBER] = UNIT_NUMBER,
        [FORMULA_SHARE] = UNIT_SHARE,
        [FORMULA_COUNT] = UNIT_COUNT,
        [FORMULA_SECONDS] = UNIT_SECONDS,
        [FORMULA_BYTES] = UNIT_BYTES,
        [FORMULA_PER_SECOND] = UNIT_NUMBER,
        [FORMULA_BYTES_PER_SECOND] = UNIT_BYTES,
    };
    return units[unit];
}

/* "12.3 G" */
static const char *say_magnitude(struct pool *pool, double value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t prefix = 0;
    for (; value >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
        value /= 1000;
    return pool_printf(pool, "%s %s", numeral_for_people(value, UNIT_NUMBER).text, prefixes[prefix]);
}

const char *counters_say(struct pool *pool, double value, enum formula_unit unit)
{
    if (unit == FORMULA_PER_SECOND && !isnan(value))
        return pool_printf(pool, "%s/s", say_magnitude(pool, value));
    return pool_printf(pool, "%s%s", numeral_for_people(value, counters_column_unit(unit)).text,
                       unit == FORMULA_BYTES_PER_SECOND && !isnan(value) ? "/s" : "");
}

void counters_finish(struct table *table, const struct scope *scope, const struct counts *counts,
                     const char *title)
{
    view_title(table, scope, title);
    if (counts->member_count && counts->whole.cpu_time < WHOLE_ENOUGH * scope->total)
        table_note(table, "The counts are of %s of that time.",
                   say_share(counts->whole.cpu_time / scope->total).text);
}

double counters_of_compute(struct summary *summary, const char *name)
{
    const struct counts *counts = counts_by_rank(summary->scope);
    const double *of_kind = summary->hotspots->of_kind;
    double compute = of_kind[WORK_COMPUTE] + of_kind[WORK_UNSAMPLED] - summary->usage->kernel_time;
    return counts && compute >= LEAST_COMPUTE * summary->usage->cpu_time
               ? counts_metric(summary->scope, counts, name).value
               : NAN;
}

/* The shipped metrics in words; those with none only serve other metrics and the findings. */
static const struct wording {
    const char *metric, *before, *after;
} wordings[] = {
    {"ipc", "IPC ", ""},
    {"flop_rate", "", "FLOP/s"},
    {"vector_share", "vector ", ""},
    {"l1_hit_rate", "L1 hits ", ""},
    {"l2_hit_rate", "L2 hits ", ""},
    {"llc_hit_rate", "LLC hits ", ""},
    {"branch_miss_rate", "branch misses ", ""},
    {"memory_traffic", "memory ", ""},
    {"page_fault_rate", "page faults ", ""},
    {"context_switch_rate", "context switches ", ""},
    {.metric = "flops"},
    {.metric = "flops_per_instruction"},
    {.metric = "branch_mpki"},
    {.metric = "llc_misses"},
    {.metric = "llc_mpki"},
    {.metric = "page_faults"},
};

static const char *say_item(struct pool *pool, const struct counted_item *item, double value)
{
    for (const struct wording *words = wordings; words < wordings + ARRAY_SIZE(wordings); words++) {
        if (strcmp(words->metric, item->name) != 0)
            continue;
        if (!words->before)
            return nullptr;
        const char *number =
            *words->after ? say_magnitude(pool, value) : counters_say(pool, value, item->unit);
        return pool_printf(pool, "%s%s%s", words->before, number, words->after);
    }
    return pool_printf(pool, "%s %s", item->name, counters_say(pool, value, item->unit));
}

/* The metrics that fit, or for want of any, the events. */
static int line(const struct summary *summary, const char **text)
{
    struct pool *pool = summary->pool;
    const struct counts *counts = counts_by_rank(summary->scope);
    if (!counts)
        return -1;
    struct estimate *estimates = POOL_NEW(pool, struct estimate, counts->item_count);
    counts_evaluate(counts, &counts->whole, estimates);
    const char *said = "";
    bool multiplexed = false;
    for (size_t i = 0; i < counts->item_count && !(i == counts->metric_count && *said); i++) {
        const char *item =
            isnan(estimates[i].value) ? nullptr : say_item(pool, &counts->items[i], estimates[i].value);
        if (!item || (*said && strlen(said) + strlen(item) + 2 > LINE_WIDTH - strlen(MULTIPLEXED)))
            continue;
        said = pool_printf(pool, "%s%s%s", said, *said ? ", " : "", item);
        multiplexed |= is_multiplexed(estimates[i]);
    }
    *text = *said                  ? pool_printf(pool, "%s%s", said, multiplexed ? MULTIPLEXED : "")
            : counts->member_count ? "no event was counted in all ranks and threads; see --view counters"
                                   : "nothing could be counted; see --view counters";
    return 0;
}

static const struct view *const views[] = {&counters_view, &counter_ranks_view, &counter_threads_view,
                                           nullptr};

/* Causes come before the symptom that they explain. */
static const struct finder_row finders[] = {
    {"page_faults", find_page_faults, NEEDS_SAMPLES},
    {"cache_misses", find_cache_misses, NEEDS_SAMPLES},
    {"branch_misses", find_branch_misses, NEEDS_SAMPLES},
    {"low_ipc", find_low_ipc, NEEDS_SAMPLES | NEEDS_NO_GPU},
    {"little_vectorisation", find_little_vectorisation, NEEDS_SAMPLES | NEEDS_NO_GPU},
    {},
};

const struct analysis_report counters_report = {
    .title = "Counters", .analysis = ANALYSIS_COUNTERS, .line = line, .views = views, .finders = finders};
