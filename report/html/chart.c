#include "report/html/chart.h"

#include <math.h>
#include <string.h>

#include "report/html/bands.h"
#include "report/keys.h"

#define MATRIX_SIDE_MAX 128
#define POINTS_MAX 512
#define BYTES_PER_CELL 10

enum { X, Y, FIRST_VALUE, SERIES_MAX = FIRST_VALUE + CHART_VALUES_MAX };

struct series {
    const char *columns[SERIES_MAX]; /* y may be nullptr */
    size_t count;
};

static const char *title_of(const struct table *view, const char *column)
{
    for (const struct field *field = table_fields(view); field->column; field++)
        if (strcmp(field->column, column) == 0 && *field->title)
            return field->title;
    return column;
}

static struct table *series_table(const struct table *view, const struct series *series, struct pool *pool)
{
    static const struct column columns[] = {{"title", UNIT_TEXT}, {"unit", UNIT_TEXT}, {}};
    struct table *table = table_create(pool, "series", columns);
    for (size_t i = 0; i < series->count; i++) {
        const char *column = series->columns[i];
        table_text(table, column ? pool_printf(pool, "%s", title_of(view, column)) : nullptr);
        table_text(table, column ? unit_name(table_unit(view, column)) : nullptr);
    }
    return table;
}

static double place_at(const struct table *view, size_t row, const char *column, size_t width)
{
    double place = column ? table_number_at(view, row, column) : 0;
    return width ? floor(place / (double)width) : place;
}

/* Adds up the rows that fall on one place. A `width` of 0 leaves places as they are. */
static struct table *points_table(const struct table *view, const struct series *series, size_t width,
                                  struct pool *pool)
{
    struct table *table = table_create(pool, "points", nullptr);
    for (size_t i = 0; i < series->count; i++)
        table_add_column(table, pool_printf(pool, "%zu", i), UNIT_NUMBER);
    struct keys places = {.pool = pool_create()};
    for (size_t row = 0; row < table_rows(view); row++) {
        double place[] = {place_at(view, row, series->columns[X], width),
                          place_at(view, row, series->columns[Y], width)};
        if (isnan(place[X]) || isnan(place[Y]))
            continue;
        struct key key = {};
        memcpy(key.numbers, place, sizeof place);
        size_t point = keys_number(&places, key);
        for (size_t i = 0; point == table_rows(table); i++)
            table_number(table, i < FIRST_VALUE ? place[i] : NAN);
        for (size_t i = FIRST_VALUE; i < series->count; i++) {
            double *sum = &table_row(table, point)[i].number,
                   value = table_number_at(view, row, series->columns[i]);
            *sum = isnan(*sum) ? value : isnan(value) ? *sum : *sum + value;
        }
    }
    pool_free(places.pool);
    return table;
}

/* The finest squares that there is room for. Most matrices are sparse, and fit at the first try. */
static struct table *matrix_points(const struct table *view, const struct series *series, size_t room,
                                   size_t *width, struct pool *pool)
{
    double last = 0;
    for (size_t row = 0; row < table_rows(view); row++)
        last = fmax(last, fmax(place_at(view, row, view->chart.x, 0), place_at(view, row, view->chart.y, 0)));
    for (size_t side = MATRIX_SIDE_MAX;; side /= 2) {
        *width = round_width(howmany((size_t)fmin(last, UINT32_MAX) + 1, side));
        struct table *points = points_table(view, series, *width, pool);
        if (table_rows(points) <= room || side == 1)
            return points;
    }
}

static void sort_by_x(struct table *points)
{
    double *weights = POOL_NEW(points->pool, double, table_rows(points));
    for (size_t row = 0; row < table_rows(points); row++)
        weights[row] = -table_row(points, row)[X].number;
    table_sort_by(points, weights);
}

/* Joins each `width` neighbours: bars add up, and lines keep their greatest, so that no peak is lost. */
static void thin(struct table *points, size_t width, bool adds)
{
    size_t rows = table_rows(points);
    for (size_t row = 0; row < rows; row++) {
        union cell *from = table_row(points, row), *to = table_row(points, row / width);
        if (row % width == 0)
            memmove(to, from, points->column_count * sizeof *to);
        for (size_t i = FIRST_VALUE; row % width && i < points->column_count; i++)
            to[i].number =
                adds ? fmax(to[i].number, 0) + fmax(from[i].number, 0) : fmax(to[i].number, from[i].number);
    }
    table_truncate(points, howmany(rows, width));
}

void chart_attach(const struct table *view, size_t bytes, struct table *record)
{
    static const struct column columns[] = {{"kind", UNIT_TEXT}, {"width", UNIT_COUNT}, {}};
    static const char *const kinds[] = {
        [CHART_MATRIX] = "matrix", [CHART_BARS] = "bars", [CHART_LINES] = "lines"};
    const struct chart *chart = &view->chart;
    struct series series = {{chart->x, chart->y}, FIRST_VALUE};
    for (size_t i = 0; i < CHART_VALUES_MAX && chart->values[i]; i++)
        if (table_find(view, chart->values[i]) >= 0)
            series.columns[series.count++] = chart->values[i];
    size_t room = MAX(bytes / (series.count * BYTES_PER_CELL), 1);
    size_t width = 0;
    struct table *points = chart->kind == CHART_MATRIX
                               ? matrix_points(view, &series, room, &width, record->pool)
                               : points_table(view, &series, 0, record->pool);
    if (!table_rows(points))
        return;
    if (chart->kind != CHART_MATRIX) {
        sort_by_x(points);
        width = howmany(table_rows(points), MIN(room, POINTS_MAX));
        thin(points, width, chart->kind == CHART_BARS);
    }
    struct table *table = table_create(record->pool, "chart", columns);
    table_text(table, kinds[chart->kind]);
    table_number(table, width);
    table_attach(record, table);
    table_attach(record, series_table(view, &series, record->pool));
    table_attach(record, points);
}
