/* The regions that the program named, over the selected ranks and threads. */
#pragma once

#include "report/view.h"

/* Over all selected ranks, of which those that never came there count as zero. In seconds. */
struct region_spread {
    double sum, mean, stddev, min, max;
    uint32_t min_rank, max_rank;
};

struct region_totals {
    const char *name;
    double calls, unbegun, unended;
    uint32_t rank_count;          /* of those that spent time in it */
    struct region_spread elapsed; /* a rank's is that of its thread that was there longest */
    struct region_spread cpu_time;
};

struct regions {
    struct region_totals *rows; /* the longest first */
    size_t count;
    double measured; /* the ranks' elapsed time outside pauses, summed */
};

/* Owned by the scope; nullptr on failure. It takes a pass over the ranks, if the profile has regions. */
const struct regions *regions_of(struct scope *scope);

extern const struct view regions_view;
