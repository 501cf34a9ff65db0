#include "report/html/metrics.h"

#include "report/analysis.h"
#include "report/html/code.h"
#include "report/html/element.h"
#include "report/metric.h"
#include "report/order.h"

/* What a call path typically takes, with its part of the functions and lines. */
#define BYTES_PER_PATH 160
#define BYTES_PER_SPREAD_ROW 48
/* In less, a metric would show next to nothing. */
#define METRIC_BYTES_MIN 16000
/* Each metric takes a walk over all contexts, while the job's nodes wait. */
#define CONTEXT_VISITS_MAX 3000000
/* The page opens on it, so it has the room of this many others. */
#define WALL_TIME_WEIGHT 6

static bool is_wall_time(const struct metric_traits *metric)
{
    return strcmp(metric->name, "wall_time") == 0;
}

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
    bool is_own = scope->selection.metric == METRIC_CPU_TIME;
    struct element element = {.kind = is_own ? "step" : "metric",
                              .name = is_own ? scope->step->name : metric_of(scope).name,
                              .step = scope->selection.step,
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
        bool charts = is_wall_time(metric) || !scope_pass_is_slow(scope);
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
    size_t weight, points;
    bool is_empty; /* in the selected ranks */
};

struct offers {
    struct offer *offers;
    size_t count;
};

static int offer_if_there(struct scope *scope, const struct metric_traits *metric, struct offers *offers)
{
    uint32_t row = metric_named(scope->profile, metric->name);
    if (row == PROFILE_NONE || row == METRIC_CPU_TIME || metric->flags & METRIC_MINOR)
        return 0;
    ssize_t points = metric_count_points(scope->profile, scope->selection.step, row, scope->error);
    if (points > 0)
        *POOL_APPEND(scope->pool, offers->offers, offers->count) = (struct offer){
            *metric, .weight = is_wall_time(metric) ? WALL_TIME_WEIGHT : 1, .points = (size_t)points};
    return points < 0 ? -1 : 0;
}

/* The metrics that occur in the step: the analyses' own, and then the events and regions. */
static int list_offers(struct scope *scope, struct offers *offers)
{
    for (const struct metric_traits *metric = known_metrics; metric->name; metric++)
        if (offer_if_there(scope, metric, offers) < 0)
            return -1;
    for (size_t i = 0; i < scope->profile->metric_count; i++) {
        struct metric_traits metric = metric_traits_of(scope->pool, scope->profile->metrics[i].name);
        if (!metric_is_known(metric.name) && offer_if_there(scope, &metric, offers) < 0)
            return -1;
    }
    return 0;
}

static const char *analysis_title(unsigned analysis)
{
    const struct analysis_report *const *report = analysis_reports;
    while (*report && (*report)->analysis != analysis)
        report++;
    return *report ? (*report)->title : nullptr;
}

/* The smallest come first, so that the larger get what they leave. */
static int write_offers(struct scope *scope, const struct bands *bands, struct offer *offers, size_t count,
                        size_t *bytes, FILE *out)
{
    double *smallness = POOL_NEW(scope->pool, double, count);
    size_t weights = 0, used = 0;
    for (size_t i = 0; i < count; i++) {
        smallness[i] = (double)offers[i].weight / (double)offers[i].points;
        weights += offers[i].weight;
    }
    for (const uint32_t *next = order_by_weight(scope->pool, smallness, count); weights; next++) {
        struct offer *offer = &offers[*next];
        size_t own = (*bytes - MIN(used, *bytes)) * offer->weight / weights;
        int written = write_other(scope, &offer->metric, bands, &own, out);
        if (written < 0)
            return -1;
        offer->is_empty = !written;
        used += written ? own : 0;
        weights -= offer->weight;
    }
    *bytes = used;
    return 0;
}

/* How many of the first there is room and time for. */
static size_t count_kept(const struct scope *scope, const struct offers *offers, size_t bytes)
{
    size_t most = MIN(MAX(CONTEXT_VISITS_MAX / (scope->profile->context_count + 1), 1), offers->count),
           kept = 0;
    for (size_t weights = 0; kept < most; kept++) {
        weights += offers->offers[kept].weight;
        if (weights * METRIC_BYTES_MIN > bytes)
            break;
    }
    return kept;
}

int metrics_write_others(struct scope *scope, const struct bands *bands, struct table *record, size_t *bytes,
                         FILE *out)
{
    static const struct column columns[] = {
        {"name", UNIT_TEXT}, {"title", UNIT_TEXT}, {"analysis", UNIT_TEXT}, {"kept", UNIT_INDEX}, {}};
    struct offers offers = {};
    if (list_offers(scope, &offers) < 0)
        return -1;
    size_t kept = count_kept(scope, &offers, *bytes);
    if (write_offers(scope, bands, offers.offers, kept, bytes, out) < 0)
        return -1;
    struct table *table = table_create(scope->pool, "metrics", columns);
    for (size_t i = 0; i < offers.count; i++) {
        const struct offer *offer = &offers.offers[i];
        if (offer->is_empty)
            continue;
        table_text(table, offer->metric.name);
        table_text(table, offer->metric.title);
        table_text(table, analysis_title(offer->metric.analysis));
        table_number(table, i < kept);
    }
    table_attach(record, table);
    return 0;
}
