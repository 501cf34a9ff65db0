#include "report/html/ranks.h"

#include <math.h>
#include <string.h>

#include "report/view.h"

#define BANDS_MAX 256

static struct table *bands_table(const struct summary *summary, const struct bands *bands)
{
    static const struct column columns[] = {
        {"first", UNIT_INDEX},        {"last", UNIT_INDEX},         {"size", UNIT_COUNT},
        {"host", UNIT_TEXT},          {"last_host", UNIT_TEXT},     {"useful", UNIT_SECONDS},
        {"useful_min", UNIT_SECONDS}, {"useful_max", UNIT_SECONDS}, {}};
    const struct scope *scope = summary->scope;
    struct table *table = table_create(summary->pool, "bands", columns);
    for (size_t band = 0; band < bands->count; band++) {
        size_t first = band * bands->width, size = band_size(bands, band);
        double sum = 0, least = INFINITY, most = 0;
        for (const struct rank_usage *rank = &summary->usage->ranks[first];
             rank < &summary->usage->ranks[first + size]; rank++) {
            sum += rank->useful;
            least = fmin(least, rank->useful);
            most = fmax(most, rank->useful);
        }
        table_number(table, scope->ranks[first]->rank);
        table_number(table, scope->ranks[first + size - 1]->rank);
        table_number(table, size);
        table_text(table, scope->profile->nodes[scope->ranks[first]->node].name);
        table_text(table, scope->profile->nodes[scope->ranks[first + size - 1]->node].name);
        table_number(table, sum / size);
        table_number(table, least);
        table_number(table, most);
    }
    return table;
}

/* The ranks view. Of too many ranks, those with the most and the least useful time. */
static struct table *extremes_table(const struct scope *scope, size_t most)
{
    struct scope whole = *scope;
    whole.query.top = SIZE_MAX;
    struct table *table = ranks_view.build(&whole);
    if (!table || table_rows(table) <= most)
        return table;
    table_sort(table, "useful_time");
    size_t half = most / 2;
    memmove(table_row(table, half), table_row(table, table_rows(table) - half),
            half * table->column_count * sizeof(union cell));
    table_truncate(table, 2 * half);
    return table;
}

struct bands bands_within(const struct scope *scope, size_t bytes)
{
    struct bands bands = {.most = MIN(BANDS_MAX, bytes / BYTES_PER_BAND), .rank_count = scope->rank_count};
    bands.width = round_width(howmany(scope->rank_count, bands.most));
    bands.count = howmany(scope->rank_count, bands.width);
    return bands;
}

int ranks_attach(const struct summary *summary, const struct bands *bands, struct table *record)
{
    struct table *extremes = extremes_table(summary->scope, bands->most);
    if (!extremes)
        return -1;
    table_attach(record, extremes);
    table_attach(record, bands_table(summary, bands));
    return heat_attach(summary, bands, record);
}
