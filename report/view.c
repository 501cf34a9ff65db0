#include "report/view.h"

#include <math.h>
#include <strings.h>

#include "common/spec.h"
#include "common/util.h"
#include "report/analysis.h"
#include "report/choice.h"
#include "report/metric.h"
#include "report/page.h"
#include "report/quality.h"
#include "report/work.h"

static const struct view *const views[] = {
    &summary_view,   &findings_view, &hotspots_view, &functions_view, &top_down_view, &bottom_up_view,
    &modules_view,   &lines_view,    &source_view,   &ranks_view,     &nodes_view,    &threads_view,
    &imbalance_view, &timeline_view, &cores_view,    &steps_view,
};

#define VIEWS_MAX 64

static size_t list_views(const struct view *all[VIEWS_MAX])
{
    size_t count = 0;
    for (; count < ARRAY_SIZE(views); count++)
        all[count] = views[count];
    for (const struct analysis_report *const *report = analysis_reports; *report; report++)
        for (const struct view *const *view = (*report)->views; view && *view && count < VIEWS_MAX; view++)
            all[count++] = *view;
    return count;
}

const struct view *view_named(const char *name)
{
    const struct view *all[VIEWS_MAX];
    for (size_t i = list_views(all); i-- > 0;)
        if (strcmp(all[i]->name, name) == 0)
            return all[i];
    return nullptr;
}

static const char *unsuitable_option(const struct view *view, const struct query *query)
{
    if (view->takes & TAKES_ALL)
        return nullptr;
    if (query->module && !(view->takes & (TAKES_TRACKS | TAKES_CODE)))
        return "--module";
    if (query->threads && !(view->takes & (TAKES_TRACKS | TAKES_THREADS)))
        return "--thread";
    if (query->function && !(view->takes & TAKES_CODE))
        return "--function";
    if (query->over_threads)
        return "--over threads";
    if (query->module && query->inclusive)
        return "--inclusive";
    return query->metric && strcasecmp(query->metric, "cpu_time") != 0 ? "--metric" : nullptr;
}

const struct view *view_find(const char *name, const struct query *query, struct error *error)
{
    const char *pruning = query->depth ? "--depth" : query->has_threshold ? "--threshold" : nullptr;
    if (!name && pruning)
        return &top_down_view;
    if (!name)
        return unsuitable_option(&summary_view, query) || query->inclusive ? &functions_view : &summary_view;
    const struct view *all[VIEWS_MAX];
    const char *names[VIEWS_MAX];
    size_t count = list_views(all);
    for (size_t i = 0; i < count; i++)
        names[i] = all[i]->name;
    int chosen = choose("view", name, names, count, error);
    if (chosen < 0)
        return nullptr;
    if (pruning && !(all[chosen]->takes & IS_TREE)) {
        error_set(error, "%s applies to the views top-down, bottom-up and modules; try --top", pruning);
        return nullptr;
    }
    const char *option = unsuitable_option(all[chosen], query);
    if (!option)
        return all[chosen];
    error_set(error, "%s does not apply to the %s view, which %s", option, names[chosen],
              analysis_of_view(all[chosen])       ? "has columns of its own"
              : all[chosen]->takes & TAKES_TRACKS ? "knows only which thread and module had the CPU"
                                                  : "is of whole ranks' CPU time");
    return nullptr;
}

struct table *view_build(const struct view *view, struct scope *scope)
{
    const struct analysis_report *report = analysis_of_view(view);
    if (report && !analysis_applies(report, scope)) {
        error_set(
            scope->error, "step %s has nothing for the %s view; add '%s' to its profile and run it again",
            scope->step->name, view->name,
            report->analysis == ANALYSIS_EVENTS ? "EVENT@PERIOD" : spec_analysis_name(report->analysis));
        return nullptr;
    }
    struct scope *shown = view->takes & TAKES_ALL ? scope_by_default(scope) : scope;
    struct table *table = shown ? view->build(shown) : nullptr;
    if (table && scope->query.for_people && view != &summary_view) {
        struct quality quality = quality_of(scope);
        table_note(table, "Quality: %s.", metric_quality_line(scope, &quality));
        for (size_t i = 0; i < quality.gap_count; i++)
            table_note(table, "Note: %s.", quality.gaps[i]);
    }
    return table;
}

void view_add_function_columns(struct table *table)
{
    static const struct column columns[] = {
        {"function", UNIT_TEXT}, {"module", UNIT_TEXT}, {"file", UNIT_TEXT}, {"line", UNIT_INDEX}, {}};
    table_add_columns(table, columns);
}

void view_put_function(struct table *table, const struct profile *profile,
                       const struct profile_function *function, const char *file, uint32_t line)
{
    table_text(table, function->name);
    table_text(table, module_name(profile, function));
    table_text(table, file);
    table_number(table, if_known(line));
}

static void add_prefixed(struct table *table, const char *prefix, const char *suffix, enum unit unit)
{
    table_add_column(table, pool_printf(table->pool, "%s_%s", prefix, suffix), unit);
}

void view_add_spread_columns(struct table *table, const struct scope *scope, const char *prefix)
{
    add_prefixed(table, prefix, "mean", scope->unit);
    add_prefixed(table, prefix, "stddev", scope->unit);
    add_prefixed(table, prefix, "cv", UNIT_NUMBER);
    add_prefixed(table, prefix, "min", scope->unit);
    add_prefixed(table, prefix, "max", scope->unit);
    add_prefixed(table, prefix, "min_rank", UNIT_INDEX);
    add_prefixed(table, prefix, "max_rank", UNIT_INDEX);
    if (scope->query.over_threads) {
        add_prefixed(table, prefix, "min_thread", UNIT_INDEX);
        add_prefixed(table, prefix, "max_thread", UNIT_INDEX);
    }
}

void view_put_spread(struct table *table, const struct scope *scope, const struct statistic *statistic)
{
    const struct statistic *s = statistic ? statistic : &(struct statistic){};
    double scale = scope->scale;
    const double cells[] = {s->mean * scale, s->stddev * scale, s->cv,         s->min * scale, s->max * scale,
                            s->min_rank,     s->max_rank,       s->min_thread, s->max_thread};
    for (size_t i = 0; i < ARRAY_SIZE(cells) - (scope->query.over_threads ? 0 : 2); i++)
        table_number(table, statistic && !isnan(s->mean) ? cells[i] : NAN);
}

void view_add_tally_columns(struct table *table, const struct scope *scope)
{
    table_add_column(table, "exclusive", scope->unit);
    table_add_column(table, "inclusive", scope->unit);
    view_add_spread_columns(table, scope, "exclusive");
    view_add_spread_columns(table, scope, "inclusive");
    table_add_column(table, "exclusive_share", UNIT_SHARE);
    table_add_column(table, "inclusive_share", UNIT_SHARE);
}

void view_put_tally(struct table *table, const struct scope *scope, const struct tally *tally)
{
    double exclusive = tally->exclusive.sum * scope->scale, inclusive = tally->inclusive.sum * scope->scale;
    table_number(table, exclusive);
    table_number(table, inclusive);
    view_put_spread(table, scope, &tally->exclusive);
    view_put_spread(table, scope, &tally->inclusive);
    table_number(table, share_of(exclusive, scope->total));
    table_number(table, share_of(inclusive, scope->total));
}

void view_lay_out(struct table *table, const struct scope *scope, const struct field *before,
                  const char *prefix, const struct field *after)
{
    static const struct field spread[] = {
        {"min", "Min", LOOK_PLAIN, 5},           {"mean", "Mean", LOOK_PLAIN, 2},
        {"max", "Max", LOOK_PLAIN, 2},           {"max_rank", "at rank", LOOK_PLAIN, 2},
        {"max_thread", "thread", LOOK_PLAIN, 2},
    };
    struct field *fields = nullptr;
    size_t count = 0;
    for (; before->column; before++)
        *POOL_APPEND(table->pool, fields, count) = *before;
    for (size_t i = 0; i < ARRAY_SIZE(spread) && (scope->rank_count > 1 || scope->query.over_threads); i++) {
        struct field field = spread[i];
        field.column = pool_printf(table->pool, "%s_%s", prefix, field.column);
        *POOL_APPEND(table->pool, fields, count) = field;
    }
    do
        *POOL_APPEND(table->pool, fields, count) = *after;
    while (after++->column);
    table->layout = fields;
}

const char *view_measure(const struct scope *scope)
{
    return scope->query.inclusive ? "inclusive" : "exclusive";
}

const struct statistic *view_measured(const struct scope *scope, const struct tally *tally)
{
    return scope->query.inclusive ? &tally->inclusive : &tally->exclusive;
}

static const char *filter_words(struct pool *pool, const char *kind, const char *typed)
{
    return typed ? pool_printf(pool, ", %s %s", kind, typed) : "";
}

void view_title(struct table *table, const struct scope *scope, const char *what)
{
    struct pool *pool = table->pool;
    const struct query *query = &scope->query;
    const char *who = scope->rank_count == 1
                          ? pool_printf(pool, "rank %u", scope->ranks[0]->rank)
                          : pool_printf(pool, "%s ranks", say_count(scope->rank_count).text);
    table->title =
        pool_printf(pool, "%s: %s in %s of %s%s%s%s%s", what, say_amount(scope, scope->total), who,
                    text_basename(scope->step->program),
                    filter_words(pool, "step", scope->profile->step_count > 1 ? scope->step->name : nullptr),
                    filter_words(pool, "thread", query->threads), filter_words(pool, "module", query->module),
                    filter_words(pool, "function", query->function));
}

void view_note_hidden(struct table *table, size_t hidden)
{
    table->hidden += hidden;
}

void view_keep_top(struct table *table, size_t top)
{
    size_t rows = table_rows(table);
    view_note_hidden(table, rows > top ? rows - top : 0);
    table_truncate(table, top);
}
