#include "report/html/step.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "report/html/code.h"
#include "report/html/payload.h"
#include "report/html/ranks.h"
#include "report/markup.h"
#include "report/view.h"

#define LIST_ROWS_MAX 200
#define TEXT_BYTES_MIN 500
/* What a call path typically takes, with its part of the functions and lines. */
#define BYTES_PER_PATH 160

static struct table *facts_table(const struct summary *summary)
{
    static const struct column columns[] = {
        {"scheduler", UNIT_TEXT},     {"quality", UNIT_TEXT},
        {"cpu_model", UNIT_TEXT},     {"start", UNIT_SECONDS},
        {"total", UNIT_SECONDS},      {"step_ranks", UNIT_COUNT},
        {"largest_rank", UNIT_INDEX}, {"step_count", UNIT_COUNT},
        {"note_count", UNIT_COUNT},   {},
    };
    const struct scope *scope = summary->scope;
    struct table *table = table_create(summary->pool, "facts", columns);
    table_text(table, scope->profile->job.scheduler);
    table_text(table, quality_line(summary->pool, &summary->quality));
    table_text(table, summary->usage->nodes[0].node->cpu_model);
    table_number(table, floor(to_seconds(summary->usage->start)));
    table_number(table, scope->total);
    table_number(table, if_known(scope->step->size));
    table_number(table, summary->largest_rank->rank);
    table_number(table, scope->profile->step_count);
    table_number(table, summary->quality.gap_count);
    return table;
}

/* The summary as `--format json` has it, with its lists cut to a length that people could read. */
static struct table *summary_record(const struct summary *summary)
{
    struct table *record = summary_table(summary);
    for (size_t i = 0; i < record->part_count; i++) {
        if (table_rows(record->parts[i]) > LIST_ROWS_MAX)
            table_sort(record->parts[i], "cpu_time");
        table_truncate(record->parts[i], LIST_ROWS_MAX);
    }
    table_attach(record, facts_table(summary));
    return record;
}

struct limits {
    size_t paths, text_bytes;
};

/* Returns false when there is nothing more to give up. */
static bool tighten(struct limits *limits, double fitting_share)
{
    bool can = limits->paths || limits->text_bytes > TEXT_BYTES_MIN;
    limits->paths = (size_t)(0.9 * fitting_share * (double)limits->paths);
    limits->text_bytes = MAX(limits->text_bytes / 2, TEXT_BYTES_MIN);
    return can;
}

/* Returns text to free(), or nullptr. */
static char *encode(const struct table *fixed, const struct code *code, struct limits limits, size_t *size)
{
    char *text = nullptr;
    FILE *buffer = open_memstream(&text, size);
    if (!buffer)
        return nullptr;
    struct pool *pool = pool_create();
    struct table record = *fixed;
    record.pool = pool;
    record.parts = nullptr;
    record.part_count = 0;
    for (size_t i = 0; i < fixed->part_count; i++)
        table_attach(&record, fixed->parts[i]);
    code_attach(code, limits.paths, &record);
    payload_write(&record, limits.text_bytes, buffer);
    pool_free(pool);
    if (fclose(buffer) == 0)
        return text;
    free(text);
    return nullptr;
}

int html_write_step(const struct summary *summary, size_t *bytes, FILE *out)
{
    struct table *record = summary_record(summary);
    const struct code *code = code_of(summary);
    if (!code || ranks_attach(summary, code->function_order, code->function_count, *bytes / 3, record) < 0)
        return -1;
    struct limits limits = {*bytes / BYTES_PER_PATH, PAYLOAD_TEXT_MAX};
    size_t size;
    char *text;
    while ((text = encode(record, code, limits, &size)) && size > *bytes &&
           tighten(&limits, (double)*bytes / (double)size))
        free(text);
    if (!text)
        return error_errno(summary->scope->error, "cannot make the page");
    fputs("<script type=\"application/json\" data-step=\"", out);
    markup_write(out, summary->scope->step->name);
    fprintf(out, "\">%s</script>\n", text);
    free(text);
    *bytes = size;
    return 0;
}
