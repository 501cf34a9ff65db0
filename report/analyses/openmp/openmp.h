/* The views and findings of the openmp analysis. */
#pragma once

#include "report/analysis.h"

#define LEAST_STAKE_SHARE 0.1
/* These findings need no samples, so this is what spares them a very short run. */
#define LEAST_STAKE_SECONDS 0.05

static inline bool is_worth_saying(const struct summary *summary, double stake)
{
    return stake >= LEAST_STAKE_SECONDS && stake >= LEAST_STAKE_SHARE * summary->usage->elapsed;
}

extern const struct view openmp_view, locks_view;

finder find_omp_imbalance, find_omp_serial, find_omp_small_regions, find_lock_contention;
