/* The counts of the selected ranks and threads, and the metrics that the profile's own formulas make of them.
 */
#pragma once

#include "common/formula.h"
#include "report/scope.h"

/* NAN where it is not known. */
struct estimate {
    double value;
    double counted; /* the share of the time for which its events had a counter */
};

/* All of the selection, a rank or a thread. */
struct counted {
    const struct profile_rank *rank; /* nullptr for the whole */
    uint32_t thread;
    double cpu_time, elapsed;
    size_t width; /* private, as is: */
    struct event_sums *sums;
};

struct counts {
    /* The metrics in the order of their sets, and then the events by name. */
    struct counted_item {
        const char *name;
        enum formula_unit unit;
        const char **formulas; /* nodes of different kinds may have chosen differently; none for an event */
        size_t formula_count;
        size_t event; /* private */
    } *items;
    size_t item_count, metric_count;

    struct counted whole;
    struct counted *members; /* ranks or threads, ascending; those that counted nothing are left out */
    size_t member_count;
};

/* Owned by the scope; nullptr on failure. Each takes a pass over the ranks, counts_by_rank only once. */
const struct counts *counts_by_rank(struct scope *scope);
const struct counts *counts_by_thread(struct scope *scope);

/* Fills in an estimate for each item. */
void counts_evaluate(const struct counts *counts, const struct counted *member, struct estimate *estimates);

/* For the whole selection; NAN if there is no such metric. */
struct estimate counts_metric(struct scope *scope, const struct counts *counts, const char *name);

/* A share just short of 1 is rounding. */
static inline bool is_multiplexed(struct estimate estimate)
{
    return estimate.counted < 0.9995;
}
