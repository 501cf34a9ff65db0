/* "file:line: note: ..." for each row that has a place in the source, which editors jump from. The note holds
 * the fields that people see and that are never dropped for want of room. */
#include <math.h>
#include <string.h>

#include "report/format.h"

static bool has_places(const struct table *table)
{
    return table->layout && table_find(table, "file") >= 0 && table_find(table, "line") >= 0;
}

static void write_fields(const struct table *table, size_t row, FILE *out, struct pool *pool)
{
    const char *separator = " ";
    for (const struct field *field = table->layout; field->column; field++) {
        int index = table_find(table, field->column);
        if (index < 0 || field->spare || field->look == LOOK_BAR || field->look == LOOK_PLACE ||
            !strcmp(field->column, "line"))
            continue;
        union cell cell = table_row(table, row)[index];
        enum unit unit = table->columns[index].unit;
        if (unit == UNIT_TEXT ? !cell.text : isnan(cell.number))
            continue;
        if (unit == UNIT_TEXT)
            fprintf(out, "%s%s", separator, text_clean(pool, cell.text + strspn(cell.text, " ")));
        else if (unit == UNIT_SHARE && !strcmp(field->title, "%"))
            fprintf(out, *separator == ' ' ? " %s" : " (%s)", numeral_for_people(cell.number, unit).text);
        else
            fprintf(out, "%s%.*s %s", separator, (int)strcspn(field->title, " "), field->title,
                    numeral_for_people(cell.number, unit).text);
        separator = ", ";
    }
}

static size_t write_notes(const struct table *table, FILE *out)
{
    size_t written = 0;
    for (size_t row = 0; has_places(table) && row < table_rows(table); row++) {
        const char *file = table_text_at(table, row, "file");
        double line = table_number_at(table, row, "line");
        /* The source view also has the lines around those that were measured. */
        bool unmeasured = table_find(table, "source") >= 0 && isnan(table_number_at(table, row, "inclusive"));
        if (!file || isnan(line) || unmeasured)
            continue;
        struct pool *pool = pool_create();
        fprintf(out, "%s:%.0f: note:", text_clean(pool, file), line);
        write_fields(table, row, out, pool);
        fputc('\n', out);
        pool_free(pool);
        written++;
    }
    for (size_t i = 0; i < table->part_count; i++)
        written += write_notes(table->parts[i], out);
    return written;
}

static int write_gcc(const struct table *table, const struct page *page, struct error *error)
{
    if (!table->is_record && !has_places(table))
        return error_set(error, "the gcc format needs source lines, and '%s' has none; try --view lines",
                         table->name);
    if (!write_notes(table, page->out))
        fputs("rankprof: note: none of these rows has a source line; build with -g\n", page->out);
    return 0;
}

const struct format gcc_format = {"gcc", true, write_gcc};
