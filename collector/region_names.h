/* The named regions that a rank has met, and where their amounts go. Their number is bounded, and the rest
 * count as one. Safe in the signal handler. */
#pragma once

#include "collector/ledger.h"

enum region_column { REGION_CALLS, REGION_ELAPSED, REGION_CPU_TIME, REGION_UNBEGUN, REGION_UNENDED };

/* In the arena, and so the same for all the rank's threads and processes. */
struct region {
    uint32_t metric;     /* its place among those with a metric, from 1; or 0 */
    uint32_t is_counted; /* against the bound, which threads that race for one name must do once */
    char name[];
};

/* The name ends at `length` bytes or at a NUL. nullptr when the arena is full. */
struct region *region_named(const char *name, size_t length);

/* A thread's amounts, or nullptr when the arena is full. */
uint64_t *region_amounts(const struct region *region, const struct raw_file_slot *slot);

/* The form of the metric that holds its samples by call path, or nullptr when too many have one. */
struct form *region_metric(struct region *region);
