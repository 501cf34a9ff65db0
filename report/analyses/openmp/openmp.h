/* The views and findings of the openmp analysis. */
#pragma once

#include "report/analysis.h"

/* Findings need this share of the run at stake. */
#define LEAST_STAKE 0.1

extern const struct view openmp_view, locks_view;

finder find_omp_imbalance, find_omp_serial, find_omp_small_regions, find_lock_contention;
