#include "report/html/payload.h"

#include <math.h>
#include <string.h>

#include "common/printable.h"
#include "report/keys.h"

/* Printable text needs only these escapes. With no "</" or "<!", nothing can end the element or open a
 * comment. */
static void write_string(FILE *out, const char *text, size_t most)
{
    char clean[PAYLOAD_TEXT_MAX + sizeof "..."];
    size_t length = strnlen(text, most);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    snprintf(clean, sizeof clean, "%.*s%s", (int)length, text, text[length] ? "..." : "");
    putc_unlocked('"', out);
    for (const char *next = printable(clean); *next; next++) {
        if (*next == '"' || *next == '\\')
            putc_unlocked('\\', out);
        if (*next == '<' && (next[1] == '/' || next[1] == '!'))
            fputs_unlocked("\\u003c", out);
        else
            putc_unlocked(*next, out);
    }
    putc_unlocked('"', out);
}

static void write_number(FILE *out, size_t row, double number)
{
    if (row)
        putc_unlocked(',', out);
    fputs_unlocked(isnan(number) ? "null" : numeral_for_programs(number).text, out);
}

static void write_numbers(FILE *out, const struct table *table, size_t column)
{
    fputc('[', out);
    for (size_t row = 0, rows = table_rows(table); row < rows; row++)
        write_number(out, row, table_row(table, row)[column].number);
    fputc(']', out);
}

static void write_texts(FILE *out, const struct table *table, size_t column, size_t text_bytes)
{
    struct keys texts = {.pool = pool_create()};
    fputs("{\"rows\":[", out);
    for (size_t row = 0, rows = table_rows(table); row < rows; row++)
        write_number(out, row,
                     keys_number(&texts, (struct key){.text = table_row(table, row)[column].text ?: ""}));
    fputs("],\"texts\":[", out);
    for (size_t i = 0; i < texts.count; i++) {
        fputs(i ? "," : "", out);
        write_string(out, texts.keys[i].text, text_bytes);
    }
    fputs("]}", out);
    pool_free(texts.pool);
}

static void write_table(FILE *out, const struct table *table, size_t text_bytes)
{
    fprintf(out, "\n\"%s\":{", table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        fprintf(out, "%s\n\"%s\":", i ? "," : "", table->columns[i].name);
        if (table->columns[i].unit == UNIT_TEXT)
            write_texts(out, table, i, text_bytes);
        else
            write_numbers(out, table, i);
    }
    fputc('}', out);
}

void payload_write(const struct table *record, size_t text_bytes, FILE *out)
{
    fputc('{', out);
    write_table(out, record, text_bytes);
    for (size_t i = 0; i < record->part_count; i++) {
        fputc(',', out);
        write_table(out, record->parts[i], text_bytes);
    }
    fputc('}', out);
}
