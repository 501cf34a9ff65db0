/* Who allocated: the heap's amounts by the place that called the allocator. */
#pragma once

#include "report/findings/finder.h"

enum measure { ALLOCATED, AT_PEAK, NEVER_FREED, ALLOCATIONS, GROWING, MEASURE_COUNT };

struct holder {
    /* Sites. The first is where the allocator, or a thin wrapper of it, was called. The second is the nearest
     * in the program's own code, which may be the same, or PROFILE_NONE. */
    uint32_t call, own_call;
    double amounts[MEASURE_COUNT];
};

struct holders {
    struct holder *list;
    size_t count;
    uint32_t *of_point; /* a place in the list, or PROFILE_NONE */
    double totals[MEASURE_COUNT];
    bool is_partial; /* see holders_of_ranks */
};

/* The row of profile.metrics, or PROFILE_NONE. */
uint32_t measure_metric(const struct profile *profile, enum measure measure);

/* Over the selection, which for a whole step takes no pass. `work` is as in work.h. nullptr on failure. */
struct holders *holders_of(struct scope *scope, const struct work *work);

/* Over these places in scope.ranks. It is partial if one's largest process had an allocator that could not be
 * watched. nullptr on failure. */
struct holders *holders_of_ranks(struct scope *scope, const struct work *work, const size_t *members,
                                 size_t count);

/* The one with the most, other than `except`; nullptr if none has any. */
const struct holder *holder_with_most(const struct holders *holders, enum measure measure,
                                      const struct holder *except);

/* "build_mesh", or for a library's block "opal_free_list_grow under main". */
const char *holder_label(struct pool *pool, const struct profile *profile, const struct holder *holder,
                         size_t width);

/* The same with its line. Points the finding at it, unless that points somewhere already. */
const char *say_holder(const struct summary *summary, const struct holder *holder, struct finding *finding);
