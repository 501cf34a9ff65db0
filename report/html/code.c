#include "report/html/code.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "report/metric.h"
#include "report/order.h"
#include "report/view.h"

/* The summary links to the functions of its hotspots, so they are always kept. */
#define LINKED_HOTSPOTS 10
#define PATHS_PER_FUNCTION 6
#define PATHS_PER_LINE 4
#define SOURCE_MARGIN 25
#define SHORT_NAME_WIDTH 100

static void order_paths(struct code *code, struct scope *scope)
{
    double *weights = POOL_NEW(scope->pool, double, code->tree.count);
    for (size_t i = 0; i < code->tree.count; i++)
        weights[i] = code->tree.tallies[code->tree.nodes[i].tally].inclusive.sum;
    code->path_order = order_by_weight(scope->pool, weights, code->tree.count);
    code->hot = tree_hot_path(scope->pool, &code->tree);
}

/* A function's own time counts for more than that of its callees, which have rows of their own. */
static void order_functions(struct code *code, struct scope *scope)
{
    const struct hotspots *hotspots = code->hotspots;
    double *weights = POOL_NEW(scope->pool, double, scope->profile->function_count);
    for (size_t i = 0; i < scope->profile->function_count; i++) {
        weights[i] = code->functions[i].exclusive.sum + code->functions[i].inclusive.sum / 8;
        code->function_count += weights[i] > 0;
    }
    for (size_t i = 0; i < MIN(hotspots->count, LINKED_HOTSPOTS); i++)
        weights[hotspots->spots[i].function] = INFINITY;
    code->function_order = order_by_weight(scope->pool, weights, scope->profile->function_count);
}

/* Each function takes the kind of its heaviest context. */
static const enum work_kind *kinds_of_functions(const struct scope *scope, const struct work *work)
{
    const struct profile *profile = scope->profile;
    enum work_kind *kinds = POOL_NEW(scope->pool, enum work_kind, profile->function_count);
    double *most = POOL_NEW(scope->pool, double, profile->function_count);
    for (size_t i = 0; i < profile->context_count; i++) {
        uint32_t function = profile->contexts[i].function;
        if (scope->inclusive[i] > most[function]) {
            most[function] = scope->inclusive[i];
            kinds[function] = work[i].kind;
        }
    }
    return kinds;
}

static void order_lines(struct code *code, struct scope *scope)
{
    struct grouping grouping = lines_grouping(scope, &code->lines);
    code->line_sums = sums_of_groups(scope, &grouping);
    double *weights = POOL_NEW(scope->pool, double, code->lines.count);
    for (size_t i = 0; i < code->lines.count; i++)
        weights[i] = code->lines.lines[i].line ? code->line_sums.inclusive[i] : 0;
    code->line_order = order_by_weight(scope->pool, weights, code->lines.count);
}

const struct code *code_of(struct scope *scope, const struct hotspots *hotspots)
{
    struct code *code = POOL_NEW(scope->pool, struct code, 1);
    code->scope = scope;
    code->hotspots = hotspots;
    if (tree_top_down(scope, &code->tree) < 0 || !(code->functions = scope_functions(scope)))
        return nullptr;
    order_paths(code, scope);
    order_functions(code, scope);
    code->function_kinds = kinds_of_functions(scope, hotspots->work);
    order_lines(code, scope);
    return code;
}

static const char *kind_name(const struct profile_function *function, enum work_kind kind)
{
    return function->kind == FUNCTION_BLOCKED ? "blocked" : work_name(kind);
}

/* What the two sides of a tally share. The mean follows from the sum. */
static void add_statistic_columns(struct table *table, const char *side)
{
    static const char *const suffixes[] = {"", "_min", "_max", "_min_rank", "_max_rank", "_stddev", nullptr};
    for (const char *const *suffix = suffixes; *suffix; suffix++)
        table_add_column(table, pool_printf(table->pool, "%s%s", side, *suffix), UNIT_NUMBER);
}

static void put_statistic(struct table *table, const struct scope *scope, const struct statistic *statistic)
{
    table_number(table, statistic->sum * scope->scale);
    table_number(table, statistic->min * scope->scale);
    table_number(table, statistic->max * scope->scale);
    table_number(table, statistic->min_rank);
    table_number(table, statistic->max_rank);
    table_number(table, statistic->stddev * scope->scale);
}

/* A parent weighs as much as any child and comes before it, so the heaviest nodes form a tree. Flags the
 * functions that it uses. */
static struct table *paths_table(const struct code *code, struct pool *pool, size_t kept, bool *used,
                                 double *pruned_roots)
{
    static const struct column columns[] = {{"parent", UNIT_INDEX},   {"function", UNIT_INDEX},
                                            {"file", UNIT_TEXT},      {"line", UNIT_INDEX},
                                            {"inlined", UNIT_INDEX},  {"hot", UNIT_INDEX},
                                            {"kind", UNIT_TEXT},      {"exclusive", UNIT_SECONDS},
                                            {"pruned", UNIT_SECONDS}, {}};
    const struct scope *scope = code->scope;
    const struct tree *tree = &code->tree;
    uint32_t *row_of = POOL_NEW(pool, uint32_t, tree->count);
    double *pruned = POOL_NEW(pool, double, tree->count);
    for (size_t i = kept; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[code->path_order[i]];
        *(node->parent == PROFILE_NONE ? pruned_roots : &pruned[node->parent]) +=
            scope->inclusive[node->tally];
    }
    struct table *table = table_create(pool, "paths", columns);
    add_statistic_columns(table, "inclusive");
    for (uint32_t row = 0; row < kept; row++) {
        uint32_t at = code->path_order[row];
        const struct tree_node *node = &tree->nodes[at];
        const struct profile_site *site =
            node->site == PROFILE_NONE ? nullptr : &scope->profile->sites[node->site];
        row_of[at] = row;
        used[node->function] = true;
        table_number(table, node->parent == PROFILE_NONE ? NAN : (double)row_of[node->parent]);
        table_number(table, node->function);
        table_text(table, site ? site->file : nullptr);
        table_number(table, site ? site->line : 0);
        table_number(table, node->inlined);
        table_number(table, code->hot[at]);
        table_text(table, kind_name(&scope->profile->functions[node->function],
                                    code->hotspots->work[node->tally].kind));
        table_number(table, scope->exclusive[node->tally]);
        table_number(table, pruned[at]);
        put_statistic(table, scope, &tree->tallies[node->tally].inclusive);
    }
    return table;
}

static struct table *functions_table(const struct code *code, struct pool *pool, size_t kept,
                                     const bool *used, double *pruned)
{
    static const struct column columns[] = {
        {"id", UNIT_INDEX}, {"label", UNIT_TEXT}, {"kind", UNIT_TEXT}, {}};
    const struct scope *scope = code->scope;
    struct table *table = table_create(pool, "functions", columns);
    view_add_function_columns(table);
    add_statistic_columns(table, "exclusive");
    add_statistic_columns(table, "inclusive");
    for (size_t i = 0; i < code->function_count; i++) {
        uint32_t id = code->function_order[i];
        const struct profile_function *function = &scope->profile->functions[id];
        if (i >= kept && !used[id]) {
            *pruned += code->functions[id].exclusive.sum * scope->scale;
            continue;
        }
        table_number(table, id);
        table_text(table, text_brief(pool, called_name(function), SHORT_NAME_WIDTH));
        table_text(table, kind_name(function, code->function_kinds[id]));
        view_put_function(table, scope->profile, function, function->file, function->line);
        put_statistic(table, scope, &code->functions[id].exclusive);
        put_statistic(table, scope, &code->functions[id].inclusive);
    }
    return table;
}

/* Flags the source around a line, and returns how many rows that adds. */
static size_t want_source(const struct profile *profile, const struct line *line, bool *wanted)
{
    const struct profile_source *source = source_find(profile, line->file, line->line);
    if (!source)
        return 0;
    size_t at = (size_t)(source - profile->sources), added = 0;
    for (size_t i = at - MIN(at, SOURCE_MARGIN); i < MIN(at + SOURCE_MARGIN, profile->source_count); i++) {
        added += !wanted[i];
        wanted[i] = true;
    }
    return added;
}

/* Returns how many lines that have time were left out. */
static size_t attach_lines(const struct code *code, size_t kept, struct table *record)
{
    static const struct column line_columns[] = {{"file", UNIT_TEXT},         {"line", UNIT_INDEX},
                                                 {"function", UNIT_INDEX},    {"exclusive", UNIT_SECONDS},
                                                 {"inclusive", UNIT_SECONDS}, {}};
    static const struct column source_columns[] = {
        {"file", UNIT_TEXT}, {"line", UNIT_INDEX}, {"text", UNIT_TEXT}, {}};
    const struct profile *profile = code->scope->profile;
    struct table *lines = table_create(record->pool, "lines", line_columns);
    bool *wanted = POOL_NEW(record->pool, bool, profile->source_count);
    size_t source_rows = 0, pruned = 0;
    for (size_t i = 0; i < code->lines.count; i++) {
        uint32_t at = code->line_order[i];
        const struct line *line = &code->lines.lines[at];
        if (!line->line || code->line_sums.inclusive[at] == 0)
            break;
        if (i >= kept) {
            pruned++;
            continue;
        }
        table_text(lines, line->file);
        table_number(lines, line->line);
        table_number(lines, line->function);
        table_number(lines, code->line_sums.exclusive[at]);
        table_number(lines, code->line_sums.inclusive[at]);
        if (source_rows < 2 * kept)
            source_rows += want_source(profile, line, wanted);
    }
    struct table *source = table_create(record->pool, "source", source_columns);
    for (const struct profile_source *row = profile->sources; row < profile->sources + profile->source_count;
         row++) {
        if (!wanted[row - profile->sources])
            continue;
        table_text(source, row->file);
        table_number(source, row->line);
        table_text(source, source_text(record->pool, profile, row->file, row->line));
    }
    table_attach(record, lines);
    table_attach(record, source);
    return pruned;
}

static struct table *links_table(const struct code *code, struct pool *pool)
{
    static const struct column columns[] = {{"function", UNIT_INDEX}, {}};
    const struct hotspots *hotspots = code->hotspots;
    struct table *table = table_create(pool, "hotspot_links", columns);
    for (size_t i = 0; i < MIN(hotspots->count, LINKED_HOTSPOTS); i++)
        table_number(table, hotspots->spots[i].function);
    return table;
}

static struct table *metric_table(const struct scope *scope, struct pool *pool)
{
    static const struct column columns[] = {
        {"name", UNIT_TEXT}, {"title", UNIT_TEXT}, {"unit", UNIT_TEXT}, {"total", UNIT_NUMBER}, {}};
    struct metric_traits traits = metric_of(scope);
    struct table *table = table_create(pool, "metric", columns);
    table_text(table, traits.name);
    table_text(table, traits.title);
    table_text(table, unit_name(scope->unit));
    table_number(table, scope->total);
    return table;
}

void code_attach(const struct code *code, size_t paths, struct table *record)
{
    static const struct column columns[] = {{"paths", UNIT_COUNT},           {"functions", UNIT_COUNT},
                                            {"lines", UNIT_COUNT},           {"root_time", UNIT_SECONDS},
                                            {"function_time", UNIT_SECONDS}, {}};
    struct pool *pool = record->pool;
    bool *used = POOL_NEW(pool, bool, code->scope->profile->function_count);
    double root_time = 0, function_time = 0;
    size_t kept_paths = MIN(paths, code->tree.count);
    table_attach(record, paths_table(code, pool, kept_paths, used, &root_time));
    struct table *functions =
        functions_table(code, pool, paths / PATHS_PER_FUNCTION + LINKED_HOTSPOTS, used, &function_time);
    table_attach(record, functions);
    table_attach(record, links_table(code, pool));
    table_attach(record, metric_table(code->scope, pool));
    size_t pruned_lines = attach_lines(code, paths / PATHS_PER_LINE, record);

    struct table *pruned = table_create(pool, "pruned", columns);
    table_number(pruned, code->tree.count - kept_paths);
    table_number(pruned, code->function_count - table_rows(functions));
    table_number(pruned, pruned_lines);
    table_number(pruned, root_time);
    table_number(pruned, function_time);
    table_attach(record, pruned);
}
