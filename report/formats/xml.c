/* A table is an element with a <row> for each row, whose attributes are the cells that are present. A record
 * bears its cells itself, and holds its parts. */
#include <ctype.h>
#include <math.h>

#include "report/format.h"
#include "report/markup.h"

/* A column can be named for an event. What a name may not hold is spelt as SQL/XML spells it: ':' as _x003A_.
 */
static void write_name(FILE *out, const char *name)
{
    for (const char *next = name; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (isalpha(byte) || byte == '_' || (next > name && (isdigit(byte) || byte == '-' || byte == '.')))
            putc_unlocked(byte, out);
        else
            fprintf(out, "_x%04X_", byte);
    }
}

static void write_attributes(FILE *out, const struct table *table, size_t row)
{
    const union cell *cells = table_row(table, row);
    for (size_t i = 0; i < table->column_count; i++) {
        bool is_text = table->columns[i].unit == UNIT_TEXT;
        if (is_text ? !cells[i].text : isnan(cells[i].number))
            continue;
        putc_unlocked(' ', out);
        write_name(out, table->columns[i].name);
        fputs_unlocked("=\"", out);
        if (is_text)
            markup_write(out, cells[i].text);
        else
            fputs_unlocked(numeral_for_programs(cells[i].number).text, out);
        putc_unlocked('"', out);
    }
}

static void write_element(FILE *out, const struct table *table, int indent)
{
    fprintf(out, "%*s<%s", indent, "", table->name);
    if (table->is_record)
        write_attributes(out, table, 0);
    fputs(">\n", out);
    for (size_t row = 0; !table->is_record && row < table_rows(table); row++) {
        fprintf(out, "%*s<row", indent + 2, "");
        write_attributes(out, table, row);
        fputs("/>\n", out);
    }
    for (size_t i = 0; i < table->part_count; i++)
        write_element(out, table->parts[i], indent + 2);
    fprintf(out, "%*s</%s>\n", indent, "", table->name);
}

static int write_xml(const struct table *table, const struct page *page, struct error *)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", page->out);
    write_element(page->out, table, 0);
    return 0;
}

const struct format xml_format = {"xml", false, write_xml};
