#include "report/sums.h"

#include "database/rollup.h"

struct sums sums_of_groups(struct scope *scope, const struct grouping *grouping)
{
    struct sums sums = {POOL_NEW(scope->pool, double, grouping->group_count),
                        POOL_NEW(scope->pool, double, grouping->group_count)};
    double *below = POOL_NEW(scope->pool, double, grouping->vertex_count);
    for (size_t i = 0; i < scope->profile->point_count; i++) {
        uint32_t vertex = grouping->vertex_of_point[i];
        if (vertex == PROFILE_NONE)
            continue;
        below[vertex] += scope->of_point[i];
        if (grouping->group[vertex] != PROFILE_NONE)
            sums.exclusive[grouping->group[vertex]] += scope->of_point[i];
    }
    struct rollup *rollup = rollup_new(grouping);
    for (size_t vertex = grouping->vertex_count; vertex-- > 0;) {
        if (rollup->outermost[vertex])
            sums.inclusive[grouping->group[vertex]] += below[vertex];
        if (grouping->parent[vertex] != PROFILE_NONE)
            below[grouping->parent[vertex]] += below[vertex];
    }
    rollup_free(rollup);
    return sums;
}
