#include "report/analyses/openmp/place.h"

const double *amounts_of_points(struct scope *scope, const char *metric)
{
    uint32_t row = metric_named(scope->profile, metric);
    if (row == PROFILE_NONE)
        return POOL_NEW(scope->pool, double, scope->profile->point_count + 1);
    const struct scope *measured = scope_in_metric(scope, row);
    return measured ? measured->of_point : nullptr;
}

uint32_t frame_of_point(const struct profile *profile, size_t point)
{
    uint32_t context = profile->points[point].context;
    while (profile->contexts[context].inlined && profile->contexts[context].parent != PROFILE_NONE)
        context = profile->contexts[context].parent;
    return context;
}

const char *say_place(struct pool *pool, const char *name, const struct place *place, struct finding *finding)
{
    return say_spot(pool, &(struct hotspot){.name = name, .file = place->file, .line = place->line},
                    finding ?: &(struct finding){});
}
