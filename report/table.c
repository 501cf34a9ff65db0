#include "report/table.h"

#include <math.h>
#include <string.h>

#include "report/order.h"

struct table *table_create(struct pool *pool, const char *name, const struct column *columns)
{
    struct table *table = POOL_NEW(pool, struct table, 1);
    table->pool = pool;
    table->name = name;
    table_add_columns(table, columns);
    return table;
}

void table_add_column(struct table *table, const char *name, enum unit unit)
{
    *POOL_APPEND(table->pool, table->columns, table->column_count) = (struct column){name, unit};
}

void table_add_columns(struct table *table, const struct column *columns)
{
    for (; columns && columns->name; columns++)
        table_add_column(table, columns->name, columns->unit);
}

void table_text(struct table *table, const char *text)
{
    POOL_APPEND(table->pool, table->cells, table->cell_count)->text = text && *text ? text : nullptr;
}

void table_number(struct table *table, double number)
{
    POOL_APPEND(table->pool, table->cells, table->cell_count)->number = isfinite(number) ? number : NAN;
}

void table_note(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = pool_vprintf(table->pool, format, arguments);
    va_end(arguments);
    *POOL_APPEND(table->pool, table->notes, table->note_count) = note;
}

void table_attach(struct table *record, struct table *part)
{
    *POOL_APPEND(record->pool, record->parts, record->part_count) = part;
}

size_t table_rows(const struct table *table)
{
    return table->column_count ? table->cell_count / table->column_count : 0;
}

union cell *table_row(const struct table *table, size_t row)
{
    return &table->cells[row * table->column_count];
}

int table_find(const struct table *table, const char *column)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!strcmp(table->columns[i].name, column))
            return (int)i;
    return -1;
}

enum unit table_unit(const struct table *table, const char *column)
{
    return table->columns[table_find(table, column)].unit;
}

const char *table_text_at(const struct table *table, size_t row, const char *column)
{
    int index = table_find(table, column);
    return index < 0 ? nullptr : table_row(table, row)[index].text;
}

double table_number_at(const struct table *table, size_t row, const char *column)
{
    int index = table_find(table, column);
    return index < 0 ? NAN : table_row(table, row)[index].number;
}

/* Code with no name is placed by its "caller", and code with no source line by a module, unless its name says
 * as much. */
static const char *place_text(struct pool *pool, const struct table *table, size_t row, const char *file)
{
    double line = table_number_at(table, row, "line");
    if (file)
        return isnan(line) ? text_basename(file) : pool_printf(pool, "%s:%.0f", text_basename(file), line);
    const char *caller = table_text_at(table, row, "caller"),
               *function = table_text_at(table, row, "function");
    const char *module = table_text_at(table, row, "caller_module") ?: table_text_at(table, row, "module");
    if (caller)
        return pool_printf(pool, "under %s", caller);
    return function && !strstr(function, "+0x") ? module : nullptr;
}

const char *table_field_text(struct pool *pool, const struct table *table, size_t row,
                             const struct field *field)
{
    const char *text = table_text_at(table, row, field->column);
    if (field->look == LOOK_PLACE)
        return place_text(pool, table, row, text);
    return !text && field->look == LOOK_TREE ? table_text_at(table, row, "module") : text;
}

const struct field *table_fields(const struct table *table)
{
    if (table->layout)
        return table->layout;
    struct field *fields = POOL_NEW(table->pool, struct field, table->column_count + 1);
    for (size_t i = 0; i < table->column_count; i++)
        fields[i] = (struct field){table->columns[i].name, table->columns[i].name, LOOK_NAME, 0};
    return fields;
}

void table_sort_by(struct table *table, const double *weight_of_row)
{
    size_t rows = table_rows(table), row_size = table->column_count * sizeof(union cell);
    if (rows < 2)
        return;
    struct pool *scratch = pool_create();
    const uint32_t *order = order_by_weight(scratch, weight_of_row, rows);
    char *unsorted = memcpy(pool_array(scratch, rows, row_size), table->cells, rows * row_size);
    for (size_t row = 0; row < rows; row++)
        memcpy(table_row(table, row), unsorted + order[row] * row_size, row_size);
    pool_free(scratch);
}

void table_sort(struct table *table, const char *column)
{
    int index = table_find(table, column);
    double *weights = POOL_NEW(table->pool, double, table_rows(table));
    for (size_t row = 0; index >= 0 && row < table_rows(table); row++)
        weights[row] = table_row(table, row)[index].number;
    table_sort_by(table, weights);
}

void table_truncate(struct table *table, size_t rows)
{
    if (rows < table_rows(table))
        table->cell_count = rows * table->column_count;
}
