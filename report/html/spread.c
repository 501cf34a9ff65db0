/* Each band's amount in the heaviest functions, which takes a pass over the ranks' values. */
#include <math.h>

#include "report/html/bands.h"

#define BAND_DIGITS 5

struct range {
    double sum;
    uint64_t least, most;
};

struct chart_data {
    const struct scope *scope;
    const struct bands *bands;
    size_t count;
    bool *begun;               /* for each band */
    struct range (*ranges)[2]; /* exclusive and inclusive, for each band and function */
};

static void widen(struct range *range, uint64_t amount, bool begun)
{
    range->sum += (double)amount;
    range->least = begun ? MIN(range->least, amount) : amount;
    range->most = MAX(range->most, amount);
}

static void add_rank(void *argument, const struct profile_rank *rank, uint32_t, const uint64_t *exclusive,
                     const uint64_t *inclusive)
{
    struct chart_data *data = argument;
    size_t band = scope_index_of(data->scope, rank) / data->bands->width;
    for (size_t i = 0; i < data->count; i++) {
        widen(&data->ranges[band * data->count + i][0], exclusive[i], data->begun[band]);
        widen(&data->ranges[band * data->count + i][1], inclusive[i], data->begun[band]);
    }
    data->begun[band] = true;
}

static int read_ranks(struct scope *scope, const uint32_t *functions, struct chart_data *data)
{
    const struct profile *profile = scope->profile;
    uint32_t *place = POOL_NEW(scope->pool, uint32_t, profile->function_count);
    uint32_t *group = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    for (size_t i = 0; i < profile->function_count; i++)
        place[i] = PROFILE_NONE;
    for (uint32_t i = 0; i < data->count; i++)
        place[functions[i]] = i;
    for (size_t i = 0; i < profile->context_count; i++)
        group[i] = place[profile->contexts[i].function];
    struct grouping grouping = scope_context_forest(scope);
    grouping.group = group;
    grouping.group_count = data->count;
    return tally_each(scope->profile, &scope->selection, &grouping, add_rank, data, scope->error);
}

/* More digits than a chart can show would only cost other functions their charts. */
static double rounded(double value)
{
    double unit = value > 0 ? pow(10, floor(log10(value)) + 1 - BAND_DIGITS) : 1;
    return round(value / unit) * unit;
}

static void put_range(struct table *table, const struct chart_data *data, size_t band,
                      const struct range *range)
{
    double scale = data->scope->scale, mean = range->sum * scale / band_size(data->bands, band);
    table_number(table, data->bands->width > 1 ? rounded(mean) : mean);
    table_number(table, data->bands->width > 1 ? rounded(range->least * scale) : NAN);
    table_number(table, data->bands->width > 1 ? rounded(range->most * scale) : NAN);
}

int spread_attach(struct scope *scope, const struct bands *bands, const uint32_t *functions, size_t count,
                  struct table *record)
{
    static const struct column charted_columns[] = {{"function", UNIT_INDEX}, {}};
    static const struct column columns[] = {{"exclusive", UNIT_SECONDS},
                                            {"exclusive_min", UNIT_SECONDS},
                                            {"exclusive_max", UNIT_SECONDS},
                                            {"inclusive", UNIT_SECONDS},
                                            {"inclusive_min", UNIT_SECONDS},
                                            {"inclusive_max", UNIT_SECONDS},
                                            {}};
    struct chart_data data = {scope, bands, count, POOL_NEW(scope->pool, bool, bands->count),
                              pool_array(scope->pool, bands->count * count, sizeof *data.ranges)};
    if (count && read_ranks(scope, functions, &data) < 0)
        return -1;
    struct table *charted = table_create(scope->pool, "charted", charted_columns);
    struct table *table = table_create(scope->pool, "spread", columns);
    for (size_t i = 0; i < count; i++) {
        table_number(charted, functions[i]);
        for (size_t band = 0; band < bands->count; band++) {
            put_range(table, &data, band, &data.ranges[band * count + i][0]);
            put_range(table, &data, band, &data.ranges[band * count + i][1]);
        }
    }
    table_attach(record, charted);
    table_attach(record, table);
    return 0;
}
