/* A table is an array of objects, one to a line; a record is an object, with a member for each part. Rows are
 * streamed, since a tree of jansson values would take a hundred times the table's memory. */
#include <ctype.h>
#include <jansson.h>
#include <math.h>

#include "report/format.h"

static void write_string(FILE *out, const char *text)
{
    struct pool *pool = pool_create();
    json_t *string = json_string(text);
    if (!string)
        string = json_string(text_clean(pool, text));
    json_dumpf(string, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
    pool_free(pool);
}

static bool is_plain_name(const char *name)
{
    while (isalnum((unsigned char)*name) || *name == '_')
        name++;
    return !*name;
}

/* Few need escapes, but a column can be named for an event. */
static void write_name(FILE *out, const char *name)
{
    if (!is_plain_name(name)) {
        write_string(out, name);
        return;
    }
    putc_unlocked('"', out);
    fputs_unlocked(name, out);
    putc_unlocked('"', out);
}

static void write_members(FILE *out, const struct table *table, size_t row, const char *separator)
{
    const union cell *cells = table_row(table, row);
    for (size_t i = 0; i < table->column_count; i++) {
        bool is_text = table->columns[i].unit == UNIT_TEXT;
        fputs_unlocked(i ? separator : "", out);
        write_name(out, table->columns[i].name);
        fputs_unlocked(": ", out);
        if (is_text ? !cells[i].text : isnan(cells[i].number))
            fputs_unlocked("null", out);
        else if (is_text)
            write_string(out, cells[i].text);
        else
            fputs_unlocked(numeral_for_programs(cells[i].number).text, out);
    }
}

static void write_rows(FILE *out, const struct table *table, const char *indent)
{
    fputc('[', out);
    for (size_t row = 0; row < table_rows(table); row++) {
        fprintf(out, "%s\n%s  {", row ? "," : "", indent);
        write_members(out, table, row, ", ");
        fputc('}', out);
    }
    fprintf(out, "\n%s]", indent);
}

static void write_record(FILE *out, const struct table *record)
{
    fputs("{\n  ", out);
    write_members(out, record, 0, ",\n  ");
    for (size_t i = 0; i < record->part_count; i++) {
        fprintf(out, ",\n  \"%s\": ", record->parts[i]->name);
        write_rows(out, record->parts[i], "  ");
    }
    fputs("\n}", out);
}

static int write_json(const struct table *table, const struct page *page, struct error *)
{
    if (table->is_record)
        write_record(page->out, table);
    else
        write_rows(page->out, table, "");
    fputc('\n', page->out);
    return 0;
}

const struct format json_format = {"json", false, write_json};
