#include "database/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "database/memory.h"

static bool column_holds(const struct profile *profile, enum table_id id, const struct column *column,
                         const char *rows, size_t count)
{
    size_t limit = column->limit, row_size = schema[id].row_size;
    bool earlier = column->type == COLUMN_ROW && column->target == id;
    if (column->type == COLUMN_ROW)
        schema_rows(column->target, profile, &limit);
    for (size_t i = 0; i < count; i++) {
        uint32_t field = *(const uint32_t *)(rows + i * row_size + column->offset);
        if (field >= (earlier ? i : limit) && !(column->optional && field == PROFILE_NONE))
            return false;
    }
    return true;
}

/* Each is a sum of amounts, or less. */
static bool figures_hold(const struct column *column, const char *rows, size_t row_size, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double figure = *(const double *)(rows + i * row_size + column->offset);
        if (isnan(figure) ? !column->optional : figure < 0 || figure > 0x1p96)
            return false;
    }
    return true;
}

int check_rows(const struct profile *profile, unsigned loaded, enum table_id id, const void *rows,
               size_t count, struct error *error)
{
    for (size_t i = 0; i < schema[id].column_count; i++) {
        const struct column *column = &schema[id].columns[i];
        bool bounded = column->type == COLUMN_ROW ? loaded & TABLE_BIT(column->target) : column->limit;
        if ((bounded && !column_holds(profile, id, column, rows, count)) ||
            (column->type == COLUMN_DOUBLE && !figures_hold(column, rows, schema[id].row_size, count)))
            return error_set(error, "/%s/%s is out of range", schema[id].name, column->name);
    }
    return 0;
}

static bool steps_hold(const struct profile *profile)
{
    uint64_t next = 0;
    for (size_t i = 0; i < profile->step_count; i++) {
        const struct profile_step *step = &profile->steps[i];
        uint64_t end = next + step->rank_count;
        if (step->first_rank != next || end > profile->rank_count ||
            (uint64_t)step->first_lost + step->lost_count > profile->lost_count)
            return false;
        for (; next < end; next++)
            if (profile->ranks[next].step != i ||
                (next > step->first_rank && profile->ranks[next].rank <= profile->ranks[next - 1].rank))
                return false;
    }
    return next == profile->rank_count;
}

static bool inlining_holds(const struct profile *profile)
{
    uint32_t *depths = NEW(uint32_t, profile->site_count), deepest = 0;
    for (size_t i = 0; i < profile->site_count; i++) {
        uint32_t call = profile->sites[i].inlined_at;
        depths[i] = call == PROFILE_NONE ? 0 : depths[call] + 1;
        deepest = MAX(deepest, depths[i]);
    }
    free(depths);
    return deepest <= PROFILE_INLINE_LIMIT;
}

int check_profile(const struct profile *profile, unsigned loaded, struct error *error)
{
    for (enum table_id id = 0; id < MODEL_TABLE_COUNT; id++) {
        size_t count;
        const void *rows = schema_rows(id, profile, &count);
        if (check_rows(profile, loaded, id, rows, count, error) < 0)
            return -1;
    }
    if (!steps_hold(profile))
        return error_set(error, "/steps does not agree with /ranks");
    if (loaded & TABLE_BIT(TABLE_METRICS) &&
        (!profile->metric_count || strcmp(profile->metrics[METRIC_CPU_TIME].name, "cpu_time") != 0))
        return error_set(error, "/metrics does not begin with cpu_time");
    if (!inlining_holds(profile))
        return error_set(error, "/sites/inlined_at nests deeper than %d", PROFILE_INLINE_LIMIT);
    for (size_t i = 0; i < profile->context_count; i++)
        if ((profile->contexts[i].parent == PROFILE_NONE) != (profile->contexts[i].call_site == PROFILE_NONE))
            return error_set(error, "/contexts/call_site does not agree with /contexts/parent");
    return 0;
}
