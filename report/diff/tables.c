#include "report/diff/tables.h"

#include <math.h>

#include "common/util.h"
#include "report/metric.h"
#include "report/order.h"
#include "report/view.h"

#define FUNCTIONS_SCREENFUL 15
#define PATHS_SCREENFUL 30
/* Of the later run or of what was expected of it, whichever is more. */
#define LEAST_SHARE 0.002

struct changes {
    struct change exclusive, inclusive;
};

static struct changes changes_at(const struct comparison *comparison, bool of_path, size_t index)
{
    const struct compared_run *runs = comparison->runs;
    const struct sums *before = of_path ? &runs[BEFORE].paths : &runs[BEFORE].functions;
    const struct sums *after = of_path ? &runs[AFTER].paths : &runs[AFTER].functions;
    return (struct changes){change_between(comparison, before->exclusive[index], after->exclusive[index]),
                            change_between(comparison, before->inclusive[index], after->inclusive[index])};
}

static bool stands_out(const struct comparison *comparison, const struct change *change)
{
    double whole = fmax(comparison->factor * comparison->runs[BEFORE].total, comparison->runs[AFTER].total);
    return fabs(change->excess) > fmax(change->noise, LEAST_SHARE * whole);
}

/* What a row is ranked by; NAN for one that is not shown. */
static double weight_of(const struct comparison *comparison, const struct change *change)
{
    const struct query *query = &comparison->request.query;
    return !query->for_people || query->top || stands_out(comparison, change) ? fabs(change->excess) : NAN;
}

uint32_t diff_largest_change(const struct comparison *comparison, int sign, struct change *change)
{
    uint32_t largest = PROFILE_NONE;
    *change = (struct change){};
    for (uint32_t i = 0; i < comparison->matching.function_count; i++) {
        struct change own = changes_at(comparison, false, i).exclusive;
        if (comparison->matching.functions[i].wanted && stands_out(comparison, &own) &&
            sign * own.excess > sign * change->excess) {
            largest = i;
            *change = own;
        }
    }
    return largest;
}

static void add_change_columns(struct table *table, const struct comparison *comparison, const char *side)
{
    enum unit unit = comparison->runs[AFTER].scope->unit;
    const struct column columns[] = {{"before", unit},
                                     {"after", unit},
                                     {"change", unit_of_change(unit)},
                                     {"relative", UNIT_SHARE_CHANGE},
                                     {"noise", unit},
                                     {"expected", unit},
                                     {"loss", UNIT_SHARE_CHANGE}};
    for (size_t i = 0; i < (comparison_is_scaled(comparison) ? 7 : 5); i++)
        table_add_column(table, pool_printf(table->pool, "%s_%s", side, columns[i].name), columns[i].unit);
}

static void put_change(struct table *table, const struct comparison *comparison, const struct change *change)
{
    table_number(table, change->before);
    table_number(table, change->after);
    table_number(table, change->excess);
    table_number(table, change->relative);
    table_number(table, change->noise);
    if (!comparison_is_scaled(comparison))
        return;
    table_number(table, comparison->factor * change->before);
    table_number(table, share_of(change->excess, comparison->runs[AFTER].total));
}

static void add_columns(struct table *table, const struct comparison *comparison)
{
    view_add_function_columns(table);
    add_change_columns(table, comparison, "exclusive");
    add_change_columns(table, comparison, "inclusive");
}

static void put_row(struct table *table, const struct comparison *comparison, uint32_t function,
                    struct changes changes)
{
    const struct matched_function *matched = &comparison->matching.functions[function];
    table_text(table, matched->name);
    table_text(table, matched->module);
    table_text(table, matched->file);
    table_number(table, if_known(matched->line));
    put_change(table, comparison, &changes.exclusive);
    put_change(table, comparison, &changes.inclusive);
}

static void lay_out(struct table *table, const struct comparison *comparison, bool inclusive, enum look look,
                    size_t hidden)
{
    bool scaled = comparison_is_scaled(comparison);
    const struct field own[] = {
        {"change", scaled ? "Excess" : "Change", LOOK_PLAIN, 0},
        {scaled ? "loss" : "relative", scaled ? "Loss" : "By", LOOK_PLAIN, 0},
        {scaled ? "expected" : "before", scaled ? "Ideal" : "Before", LOOK_PLAIN, 1},
        {"after", scaled ? "Actual" : "After", LOOK_PLAIN, 1},
    };
    struct field *fields = POOL_NEW(table->pool, struct field, ARRAY_SIZE(own) + 3), *next = fields;
    for (size_t i = 0; i < ARRAY_SIZE(own); i++, next++) {
        *next = own[i];
        next->column =
            pool_printf(table->pool, "%s_%s", inclusive ? "inclusive" : "exclusive", own[i].column);
    }
    *next++ = (struct field){"function", look == LOOK_TREE ? "  Function" : "Function", look, 0};
    *next = (struct field){"file", "Where", LOOK_PLACE, 2};
    table->layout = fields;
    table->title = pool_printf(table->pool, "By %s: %s %s, summed over the ranks",
                               look == LOOK_TREE ? "call path" : "function",
                               scope_metric_title(comparison->runs[AFTER].scope),
                               inclusive ? "with all that it calls" : "in each itself");
    if (!table_rows(table))
        table_note(table, "No change stands out%s; --top all shows every row.",
                   metric_is_exact(comparison->runs[AFTER].scope) ? "" : " from the sampling noise");
    else
        view_note_hidden(table, hidden);
}

struct table *diff_functions_table(const struct comparison *comparison)
{
    const struct matching *matching = &comparison->matching;
    bool inclusive = comparison->request.query.inclusive;
    double *weights = POOL_NEW(comparison->pool, double, matching->function_count);
    size_t wanted = 0, top = scope_top(comparison->runs[AFTER].scope, FUNCTIONS_SCREENFUL);
    for (size_t i = 0; i < matching->function_count; i++) {
        struct changes changes = changes_at(comparison, false, i);
        weights[i] = matching->functions[i].wanted
                         ? weight_of(comparison, inclusive ? &changes.inclusive : &changes.exclusive)
                         : NAN;
        wanted += matching->functions[i].wanted;
    }
    const uint32_t *order = order_by_weight(comparison->pool, weights, matching->function_count);
    struct table *table = table_create(comparison->pool, "functions", nullptr);
    add_columns(table, comparison);
    for (size_t i = 0; i < wanted && i < top && !isnan(weights[order[i]]); i++)
        put_row(table, comparison, order[i], changes_at(comparison, false, order[i]));
    lay_out(table, comparison, inclusive, LOOK_NAME, wanted - table_rows(table));
    return table;
}

/* A path weighs as much as the largest change at or under it, since a gain and a loss may cancel in their
 * caller. Filters let through the wanted functions and what they call, with the paths that lead there. */
static double *weigh_paths(const struct comparison *comparison)
{
    const struct matching *matching = &comparison->matching;
    double *weights = POOL_NEW(comparison->pool, double, matching->path_count);
    bool *wanted = POOL_NEW(comparison->pool, bool, matching->path_count);
    for (size_t i = 0; i < matching->path_count; i++) {
        const struct matched_path *path = &matching->paths[i];
        struct changes changes = changes_at(comparison, true, i);
        wanted[i] = matching->functions[path->function].wanted ||
                    (path->parent != PROFILE_NONE && wanted[path->parent]);
        weights[i] = wanted[i] ? fmax(weight_of(comparison, &changes.exclusive),
                                      weight_of(comparison, &changes.inclusive))
                               : NAN;
    }
    for (size_t i = matching->path_count; i-- > 0;)
        if (matching->paths[i].parent != PROFILE_NONE)
            weights[matching->paths[i].parent] = fmax(weights[matching->paths[i].parent], weights[i]);
    return weights;
}

struct tree_row {
    uint32_t path, parent, depth;
};

/* Puts the paths, of which parents come first, depth first. Siblings keep their order. */
static struct tree_row *arrange(const struct comparison *comparison, const uint32_t *shown, size_t count)
{
    const struct matched_path *paths = comparison->matching.paths;
    uint32_t *size = POOL_NEW(comparison->pool, uint32_t, comparison->matching.path_count);
    uint32_t *row_of = POOL_NEW(comparison->pool, uint32_t, comparison->matching.path_count);
    uint32_t *next_child = POOL_NEW(comparison->pool, uint32_t, count), next_root = 0;
    struct tree_row *rows = POOL_NEW(comparison->pool, struct tree_row, count);
    for (size_t i = count; i-- > 0;) {
        size[shown[i]]++;
        if (paths[shown[i]].parent != PROFILE_NONE)
            size[paths[shown[i]].parent] += size[shown[i]];
    }
    for (const uint32_t *path = shown; path < shown + count; path++) {
        bool is_root = paths[*path].parent == PROFILE_NONE;
        uint32_t parent = is_root ? PROFILE_NONE : row_of[paths[*path].parent];
        uint32_t *next = is_root ? &next_root : &next_child[parent], row = row_of[*path] = *next;
        rows[row] = (struct tree_row){*path, parent, is_root ? 0 : rows[parent].depth + 1};
        next_child[row] = row + 1;
        *next += size[*path];
    }
    return rows;
}

struct table *diff_top_down_table(const struct comparison *comparison)
{
    static const struct column columns[] = {
        {"id", UNIT_INDEX}, {"parent", UNIT_INDEX}, {"depth", UNIT_INDEX}, {}};
    const struct matching *matching = &comparison->matching;
    const double *weights = weigh_paths(comparison);
    const uint32_t *order = order_by_weight(comparison->pool, weights, matching->path_count);
    size_t count = 0, top = scope_top(comparison->runs[AFTER].scope, PATHS_SCREENFUL);
    while (count < matching->path_count && count < top && !isnan(weights[order[count]]))
        count++;
    const struct tree_row *rows = arrange(comparison, order, count);

    struct table *table = table_create(comparison->pool, "top-down", columns);
    add_columns(table, comparison);
    for (size_t i = 0; i < count; i++) {
        table_number(table, i);
        table_number(table, rows[i].depth ? (double)rows[i].parent : NAN);
        table_number(table, rows[i].depth);
        put_row(table, comparison, matching->paths[rows[i].path].function,
                changes_at(comparison, true, rows[i].path));
    }
    lay_out(table, comparison, true, LOOK_TREE,
            comparison_is_filtered(comparison) ? 0 : matching->path_count - count);
    return table;
}
