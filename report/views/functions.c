/* The flat profile. */
#include "report/order.h"
#include "report/view.h"
#include "report/work.h"

#define SCREENFUL 20

/* For each function without a name, the named one under which it spent the most. */
static const char **nearest_callers(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    const char **names = POOL_NEW(scope->pool, const char *, profile->function_count);
    double *best = POOL_NEW(scope->pool, double, profile->function_count);
    bool *telling = POOL_NEW(scope->pool, bool, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        telling[i] =
            profile->functions[i].kind == FUNCTION_NAMED && !is_start_frame(profile, &profile->functions[i]);
    uint32_t *above = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent, function = profile->contexts[i].function;
        above[i] =
            parent == PROFILE_NONE || telling[profile->contexts[parent].function] ? parent : above[parent];
        if (profile->functions[function].kind != FUNCTION_NAMED && scope->inclusive[i] > best[function]) {
            best[function] = scope->inclusive[i];
            names[function] = above[i] == PROFILE_NONE ? nullptr : function_of(profile, above[i])->name;
        }
    }
    return names;
}

static void lay_out(struct table *table, const struct scope *scope)
{
    static const struct field exclusive_first[] = {
        {"exclusive", "Self", LOOK_PLAIN, 0}, {"exclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field inclusive_first[] = {
        {"inclusive", "Total", LOOK_PLAIN, 0}, {"inclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field then_inclusive[] = {{"inclusive_share", "Total %", LOOK_PLAIN, 3},
                                                  {"function", "Function", LOOK_NAME, 0},
                                                  {"file", "Where", LOOK_PLACE, 4},
                                                  {}};
    static const struct field then_exclusive[] = {{"exclusive_share", "Self %", LOOK_PLAIN, 3},
                                                  {"function", "Function", LOOK_NAME, 0},
                                                  {"file", "Where", LOOK_PLACE, 4},
                                                  {}};
    bool inclusive = scope->query.inclusive;
    view_lay_out(table, scope, inclusive ? inclusive_first : exclusive_first, view_measure(scope),
                 inclusive ? then_exclusive : then_inclusive);
    view_title(table, scope, "Functions");
}

static struct table *build(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    const struct tally *tallies = scope_functions(scope);
    if (!tallies)
        return nullptr;
    double *weights = POOL_NEW(scope->pool, double, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        /* Amounts are whole, so the fraction only breaks ties. */
        weights[i] = view_measured(scope, &tallies[i])->sum +
                     tallies[i].inclusive.sum / (2 * scope->total / scope->scale + 1);
    const uint32_t *order = order_by_weight(scope->pool, weights, profile->function_count);
    const char **callers = nearest_callers(scope);

    struct table *table = table_create(scope->pool, "functions", nullptr);
    view_add_function_columns(table);
    view_add_tally_columns(table, scope);
    table_add_column(table, "caller", UNIT_TEXT);
    size_t top = scope_top(scope, SCREENFUL), hidden = 0;
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_function *function = &profile->functions[order[i]];
        if (!scope->wanted[order[i]] || tallies[order[i]].inclusive.sum == 0)
            continue;
        if (table_rows(table) == top) {
            hidden++;
            continue;
        }
        view_put_function(table, profile, function, function->file, function->line);
        view_put_tally(table, scope, &tallies[order[i]]);
        table_text(table, callers[order[i]]);
    }
    view_note_hidden(table, hidden);
    lay_out(table, scope);
    return table;
}

const struct view functions_view = {"functions", TAKES_ALL, build};
