/* Sums by group without their spread, which takes no pass over the ranks. */
#pragma once

#include "report/scope.h"

/* Scaled, for each group, with recursion counted once. */
struct sums {
    double *exclusive, *inclusive;
};

/* The grouping must label its vertices. */
struct sums sums_of_groups(struct scope *scope, const struct grouping *grouping);
