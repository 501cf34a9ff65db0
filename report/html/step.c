#include "report/html/step.h"

#include <math.h>
#include <sys/param.h>

#include "report/html/analyses.h"
#include "report/html/metrics.h"
#include "report/html/ranks.h"
#include "report/view.h"

#define LIST_ROWS_MAX 200
#define AMPLE_BYTES_PER_PATH 500

static struct table *facts_table(const struct summary *summary)
{
    static const struct column columns[] = {
        {"scheduler", UNIT_TEXT},   {"quality", UNIT_TEXT},
        {"cpu_model", UNIT_TEXT},   {"start", UNIT_SECONDS},
        {"step_ranks", UNIT_COUNT}, {"largest_rank", UNIT_INDEX},
        {"step_count", UNIT_COUNT}, {"note_count", UNIT_COUNT},
        {"measured", UNIT_SECONDS}, {},
    };
    const struct scope *scope = summary->scope;
    struct table *table = table_create(summary->pool, "facts", columns);
    table_text(table, scope->profile->job.scheduler);
    table_text(table, quality_line(summary->pool, &summary->quality));
    table_text(table, summary->usage->nodes[0].node->cpu_model);
    table_number(table, floor(to_seconds(summary->usage->start)));
    table_number(table, if_known(scope->step->size));
    table_number(table, summary->largest_rank->rank);
    table_number(table, scope->profile->step_count);
    table_number(table, summary->quality.gap_count);
    table_number(table, summary->usage->pauses.reasons ? summary->usage->elapsed : NAN); /* if not all was */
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

/* What is set aside for CPU time and the ranks, by how much of it there is. */
static size_t cpu_time_bytes(const struct scope *scope, const struct bands *bands, size_t bytes)
{
    size_t paths = 0;
    for (size_t i = 0; i < scope->profile->context_count; i++)
        paths += scope->inclusive[i] > 0;
    size_t wanted = bands->count * BYTES_PER_BAND + paths * AMPLE_BYTES_PER_PATH;
    return MIN(MAX(wanted, bytes / 4), 2 * bytes / 5);
}

/* The analyses' views come first, then the other metrics, and CPU time gets all that they leave. */
int html_write_step(const struct summary *summary, size_t *bytes, FILE *out)
{
    struct scope *scope = summary->scope;
    struct table *record = summary_record(summary);
    struct bands bands = bands_within(scope, *bytes / 6);
    size_t of_others = *bytes - cpu_time_bytes(scope, &bands, *bytes), of_views = *bytes / 5;
    if (ranks_attach(summary, &bands, record) < 0 || analyses_write(summary, record, &of_views, out) < 0)
        return -1;
    size_t of_metrics = of_others - MIN(of_views, of_others);
    if (metrics_write_others(scope, &bands, record, &of_metrics, out) < 0)
        return -1;
    size_t left = *bytes - MIN(of_views + of_metrics, of_others);
    size_t of_charts = (left - bands.count * BYTES_PER_BAND) / 4;
    if (metric_write(scope, summary->hotspots, &bands, of_charts, record, &left, out) < 0)
        return -1;
    *bytes = of_views + of_metrics + left;
    return 0;
}
