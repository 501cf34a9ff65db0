/* RFC 4180, with plain newlines. Of a record, only its own row is written. */
#include <string.h>

#include "report/format.h"

static void write_text(FILE *out, const char *text)
{
    struct pool *pool = pool_create();
    const char *clean = text_clean(pool, text);
    /* A spreadsheet would run these as formulas, also after spaces. */
    char first = clean[strspn(clean, " ")];
    bool is_formula = first && strchr("=+-@", first);
    bool quoted = is_formula || strpbrk(clean, ",\";");
    fputs_unlocked(is_formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *clean; clean++) {
        if (*clean == '"')
            putc_unlocked('"', out);
        putc_unlocked(*clean, out);
    }
    if (quoted)
        putc_unlocked('"', out);
    pool_free(pool);
}

static int write_csv(const struct table *table, const struct page *page, struct error *)
{
    size_t count = table->column_count;
    for (size_t i = 0; i < count; i++) {
        write_text(page->out, table->columns[i].name);
        putc_unlocked(i + 1 < count ? ',' : '\n', page->out);
    }
    for (size_t row = 0; row < table_rows(table); row++) {
        const union cell *cells = table_row(table, row);
        for (size_t i = 0; i < count; i++) {
            if (table->columns[i].unit != UNIT_TEXT)
                fputs_unlocked(numeral_for_programs(cells[i].number).text, page->out);
            else if (cells[i].text)
                write_text(page->out, cells[i].text);
            putc_unlocked(i + 1 < count ? ',' : '\n', page->out);
        }
    }
    return 0;
}

const struct format csv_format = {"csv", false, write_csv};
