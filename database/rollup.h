/* Turns one rank's or thread's values into exclusive and inclusive amounts by group, in time that
 * grows with what it reached and not with the whole forest. */
#pragma once

#include "database/spread.h"

struct rollup {
    struct grouping grouping;
    uint64_t *exclusive, *inclusive; /* for every group */
    uint32_t *groups;                /* those whose inclusive amount is not 0 */
    size_t group_count;

    bool *outermost;    /* for each vertex: it has a group, and no ancestor has the same */
    uint64_t *below;    /* for each vertex */
    bool *listed;       /* for each vertex */
    uint32_t *vertices; /* those listed, parents first */
    size_t vertex_count;
};

/* The grouping's arrays must outlast the rollup. */
struct rollup *rollup_new(const struct grouping *grouping);
void rollup_free(struct rollup *rollup);

/* For each member: add its values, finish, use the amounts, and clear. */
void rollup_add(struct rollup *rollup, const struct profile_value *values, size_t count);
void rollup_finish(struct rollup *rollup);
void rollup_clear(struct rollup *rollup);

/* The profile's contexts as a forest, each its own group or grouped by function. */
struct grouping grouping_of_contexts(const struct profile *profile, bool by_function);
void grouping_free(struct grouping *grouping);

/* The spread of both amounts. */
struct spreads {
    struct spread *exclusive, *inclusive;
};

struct spreads spreads_new(const struct rollup *rollup);
void spreads_add(struct spreads spreads, const struct rollup *rollup, uint32_t rank, uint32_t thread);
struct tally spreads_result(struct spreads spreads, uint32_t group);
void spreads_free(struct spreads spreads);
