#include "report/array_memo.h"

#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "common/files.h"

struct memo memo_open(struct pool *pool, const struct report_array *array)
{
    const struct report_element *first = array->elements;
    size_t folder = (size_t)(text_basename(first->path) - first->path) - strlen(first->name) - 1;
    const char *path = pool_printf(pool, "%.*s" ARRAY_MEMO_NAME, (int)folder, first->path);
    return (struct memo){path, json_load_file(path, 0, nullptr)};
}

void memo_close(struct memo *memo)
{
    json_decref(memo->rows);
}

const char *memo_stamp(struct pool *pool, const struct report_element *element)
{
    struct stat status;
    if (stat(element->path, &status) < 0)
        return nullptr;
    return pool_printf(pool, "%s %jd %jd.%ld " PACKAGE_VERSION, element->name, (intmax_t)status.st_size,
                       (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

bool memo_recall(const struct memo *memo, const char *stamp, struct table *table)
{
    const json_t *row = stamp ? json_object_get(memo->rows, stamp) : nullptr;
    if (json_array_size(row) != table->column_count)
        return false;
    for (size_t i = 0; i < table->column_count; i++) {
        const json_t *cell = json_array_get(row, i);
        if (table->columns[i].unit != UNIT_TEXT)
            table_number(table, json_is_number(cell) ? json_number_value(cell) : NAN);
        else
            table_text(table, json_is_string(cell) ? pool_printf(table->pool, "%s", json_string_value(cell))
                                                   : nullptr);
    }
    return true;
}

int memo_save(const struct memo *memo, const struct table *table, const char *const *stamps,
              struct error *error)
{
    json_t *rows = json_object();
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!stamps[row])
            continue;
        json_t *cells = json_array();
        for (size_t i = 0; i < table->column_count; i++) {
            union cell cell = table_row(table, row)[i];
            json_t *value = table->columns[i].unit != UNIT_TEXT ? json_real(cell.number)
                            : cell.text ? json_string(text_clean(table->pool, cell.text))
                                        : nullptr;
            json_array_append_new(cells, value ? value : json_null());
        }
        json_object_set_new(rows, stamps[row], cells);
    }
    const char *text = pool_adopt(table->pool, json_dumps(rows, JSON_COMPACT));
    json_decref(rows);
    return text ? file_replace(AT_FDCWD, memo->path, text, strlen(text), 0600, error)
                : error_set(error, "cannot write %s: out of memory", memo->path);
}
