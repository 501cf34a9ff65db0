/* How far a report can be trusted, and what is missing from it. */
#pragma once

#include "report/scope.h"

/* Efficiencies and busy cores need to know what most of the CPU time was spent on, and when. */
#define SAMPLED_ENOUGH 0.8

struct quality {
    double sampled;        /* the share of the CPU time */
    double unwound, named; /* shares of what was sampled */
    double overhead;       /* the amount in <rankprof>, outside MPI */
    double samples;
    double rate, asked_rate; /* in a second of CPU time */
    const char **gaps;       /* what is missing and why: phrases with no full stop, the gravest first */
    size_t gap_count;
};

struct quality quality_of(struct scope *scope);

/* The gaps of a profile in which nothing was measured. */
struct quality quality_of_empty(struct pool *pool, const struct profile *profile);

/* The events that `counters` went without are no gap in any other view, so quality_of leaves them out.
 * `briefly` is without the metrics that need them. */
void quality_add_uncounted(const struct scope *scope, bool briefly, struct quality *quality);

const char *quality_line(struct pool *pool, const struct quality *quality);

/* "rank 3" or "ranks 0-3,7", shortened if need be. The ranks ascend. */
const char *say_ranks(struct pool *pool, const uint32_t *ranks, size_t count);
