/* Where a region or a lock is in the program. */
#pragma once

#include "report/findings/finder.h"

struct place {
    const struct profile_function *function;
    const char *file;
    uint32_t line;
};

/* The exclusive amounts of a metric, one for each point; zeros if the profile lacks it. nullptr on failure.
 */
const double *amounts_of_points(struct scope *scope, const char *metric);

/* The point's context, or if that was inlined the one that it was inlined into. */
uint32_t frame_of_point(const struct profile *profile, size_t point);

/* "solve (solve.c:12)". Points the finding, unless that is nullptr, at the place. */
const char *say_place(struct pool *pool, const char *name, const struct place *place,
                      struct finding *finding);
