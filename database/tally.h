/* Sums and statistics over ranks or threads. Whole steps by function, context or point are
 * ready-made in the file; all else takes one pass over the selected ranks, in memory that does not
 * grow with their number. Each function returns an array to free(), or nullptr. */
#pragma once

#include "database/profile.h"

struct selection {
    uint32_t step, metric;
    const char *ranks;   /* a rank set, or nullptr for all */
    const bool *nodes;   /* a flag for each row of profile.nodes, or nullptr for all */
    const char *threads; /* thread numbers written as a rank set, or nullptr for all */
    /* The population is the selected ranks, or else each of their selected threads that used any CPU
     * time. A member that never reached a place counts as zero there. */
    bool over_threads;
};

/* Whether a row of profile.ranks is selected. */
bool selection_has_rank(const struct selection *selection, const struct profile_rank *rank);

/* In the metric's own unit. Ties go to the lowest rank, then the lowest thread. */
struct statistic {
    double sum; /* rounded once from the exact sum: 100,000 cores fill 64 bits in two days */
    uint64_t min, max;
    double mean, stddev;             /* of the population */
    double cv;                       /* NAN where the mean is 0 */
    uint32_t min_rank, max_rank;     /* true ranks, not rows */
    uint32_t min_thread, max_thread; /* when over threads */
};

/* A place that nothing selected has reached has inclusive.sum 0, and the rest means nothing. */
struct tally {
    struct statistic exclusive, inclusive;
};

/* One for each row of profile.functions, with recursion counted once. */
struct tally *tally_functions(struct profile *profile, const struct selection *selection,
                              struct error *error);

/* One for each row of profile.contexts. */
struct tally *tally_contexts(struct profile *profile, const struct selection *selection, struct error *error);

/* The exclusive sum for each row of profile.points: enough for any view that needs no spread. */
double *tally_points(struct profile *profile, const struct selection *selection, struct error *error);

/* Any other view: a forest of the caller's own, whose vertices are labelled with groups. A point's
 * value is exclusive to the group of its vertex, and inclusive, once, to each group from there up to
 * the root. By module, the forest is the contexts; bottom-up, it is the reversed call paths; by
 * line, it is the contexts labelled with their call sites, and the points as their leaves. */
struct grouping {
    size_t vertex_count, group_count;
    const uint32_t *parent;          /* of each vertex: an earlier one, or PROFILE_NONE */
    const uint32_t *group;           /* of each vertex, or PROFILE_NONE; nullptr if each is its own */
    const uint32_t *vertex_of_point; /* PROFILE_NONE leaves the point out */
};

/* One for each group. */
struct tally *tally_groups(struct profile *profile, const struct selection *selection,
                           const struct grouping *grouping, struct error *error);

/* Calls `visit` for each member of the population, in any order, with its own amounts for every group:
 * for the spread of a function over ranks. `thread` is 0 unless the selection is over threads. */
typedef void tally_visitor(void *argument, const struct profile_rank *rank, uint32_t thread,
                           const uint64_t *exclusive, const uint64_t *inclusive);
int tally_each(struct profile *profile, const struct selection *selection, const struct grouping *grouping,
               tally_visitor *visit, void *argument, struct error *error);
