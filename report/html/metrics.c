#include "report/html/metrics.h"

#include "report/analysis.h"
#include "report/html/code.h"
#include "report/html/element.h"
#include "report/metric.h"

/* What a call path typically takes, with its part of the functions and lines. */
#define BYTES_PER_PATH 160
#define BYTES_PER_SPREAD_ROW 48
/* In less, a metric would show next to nothing. */
#define METRIC_BYTES_MIN 16000
/* Each metric takes a walk over all contexts, while the job's nodes wait. */
#define CONTEXT_VISITS_MAX 3000000
/* The page opens on it, so it has the room of this many others. */
#define WALL_TIME_WEIGHT 6

static void attach_code(const void *code, size_t paths, struct table *record)
{
    code_attach(code, paths, record);
}

int metric_write(struct scope *scope, const struct hotspots *hotspots, const struct bands *bands,
                 size_t chart_bytes, struct table *record, size_t *bytes, FILE *out)
{
    const struct code *code = code_of(scope, hotspots);
    size_t charted = scope->rank_count > 1 ? chart_bytes / (bands->count * BYTES_PER_SPREAD_ROW) : 0;
    if (!code ||
        spread_attach(scope, bands, code->function_order, MIN(code->function_count, charted), record) < 0)
        return -1;
    struct element element = {.step = scope->step->name,
                              .kind = scope->selection.metric == METRIC_CPU_TIME ? nullptr : "metric",
                              .name = metric_of(scope).name,
                              .fixed = record,
                              .attach = attach_code,
                              .subject = code,
                              .rows = *bytes / BYTES_PER_PATH};
    return element_write(&element, bytes, out, scope->error);
}

/* In a scope of its own, so that the memory of one metric serves the next. Returns whether the selected ranks
 * have any of it, or -1. */
static int write_other(const struct scope *first, const struct metric_traits *metric,
                       const struct bands *bands, size_t *bytes, FILE *out)
{
    struct query query = first->query;
    query.metric = metric->name;
    struct scope *scope = scope_open(first->profile, &query, first->error);
    if (!scope)
        return -1;
    int status = scope->total > 0;
    if (status) {
        const struct hotspots *hotspots = hotspots_of(scope, true);
        bool charts = metric->analysis == ANALYSIS_WALLCLOCK || !scope_pass_is_slow(scope);
        struct table *record = table_create(scope->pool, "code", nullptr);
        if (!hotspots ||
            metric_write(scope, hotspots, bands, charts ? *bytes / 4 : 0, record, bytes, out) < 0)
            status = -1;
    }
    scope_close(scope);
    return status;
}

struct offer {
    struct metric_traits metric;
    const char *analysis; /* its title */
    size_t weight;
};

/* The metrics that occur in the step, in the order of their analyses. Returns how many, or -1. */
static int list_offers(struct scope *scope, struct offer *offers)
{
    struct profile *profile = scope->profile;
    int count = 0;
    for (const struct analysis_report *const *report = analysis_reports; *report; report++) {
        for (uint32_t i = METRIC_CPU_TIME + 1; i < profile->metric_count; i++) {
            struct metric_traits metric = metric_traits_of(scope->pool, &profile->metrics[i]);
            int occurs = metric.analysis == (*report)->analysis
                             ? metric_occurs(profile, scope->selection.step, i, scope->error)
                             : 0;
            if (occurs < 0)
                return -1;
            if (occurs)
                offers[count++] = (struct offer){
                    metric, (*report)->title, metric.analysis == ANALYSIS_WALLCLOCK ? WALL_TIME_WEIGHT : 1};
        }
    }
    return count;
}

int metrics_write_others(struct scope *scope, const struct bands *bands, struct table *record, size_t *bytes,
                         FILE *out)
{
    static const struct column columns[] = {
        {"name", UNIT_TEXT}, {"title", UNIT_TEXT}, {"analysis", UNIT_TEXT}, {"kept", UNIT_INDEX}, {}};
    struct offer *offers = POOL_NEW(scope->pool, struct offer, scope->profile->metric_count);
    int count = list_offers(scope, offers);
    if (count < 0)
        return -1;
    size_t most = MAX(CONTEXT_VISITS_MAX / (scope->profile->context_count + 1), 1), kept = 0, weights = 0;
    for (; kept < MIN((size_t)count, most) && (weights + offers[kept].weight) * METRIC_BYTES_MIN <= *bytes;
         kept++)
        weights += offers[kept].weight;

    struct table *table = table_create(scope->pool, "metrics", columns);
    size_t used = 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        if (i < kept) {
            size_t own = (*bytes - MIN(used, *bytes)) * offers[i].weight / weights;
            int written = write_other(scope, &offers[i].metric, bands, &own, out);
            if (written < 0)
                return -1;
            weights -= offers[i].weight;
            if (!written)
                continue;
            used += own;
        }
        table_text(table, offers[i].metric.name);
        table_text(table, offers[i].metric.title);
        table_text(table, offers[i].analysis);
        table_number(table, i < kept);
    }
    table_attach(record, table);
    *bytes = used;
    return 0;
}
