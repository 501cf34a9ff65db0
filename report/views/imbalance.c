/* Functions by what an even spread would save: the most that any member spent, less the mean. Waiting in MPI
 * and OpenMP is the symptom, and is left out. */
#include <sys/param.h>

#include "report/hotspots.h"
#include "report/metric.h"
#include "report/order.h"
#include "report/view.h"

#define SCREENFUL 20
/* People are spared savings below this share of a rank's amount. */
#define CRUMB 0.005

static struct table *build(struct scope *scope)
{
    static const struct field before[] = {
        {"saving", "Saving", LOOK_PLAIN, 0}, {"balance", "Balance", LOOK_PLAIN, 3}, {}};
    static const struct field after[] = {
        {"function", "Function", LOOK_NAME, 0}, {"file", "Where", LOOK_PLACE, 4}, {}};
    const struct profile *profile = scope->profile;
    bool hurry = scope->query.for_people && !scope->query.inclusive;
    /* What an analysis counts in its calls is no symptom, and may lie wholly in MPI. */
    bool whole = metric_is_exact(scope);
    const struct tally *tallies =
        whole ? scope_functions(scope) : useful_tallies(scope, work_of_contexts(scope->pool, profile), hurry);
    if (!tallies)
        return nullptr;
    double *savings = POOL_NEW(scope->pool, double, profile->function_count);
    size_t count = 0, notable = 0;
    double least = CRUMB * scope->total / (double)scope->rank_count;
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct statistic *statistic = view_measured(scope, &tallies[i]);
        bool listed = scope->wanted[i] && statistic->sum > 0;
        savings[i] = listed ? ((double)statistic->max - statistic->mean) * scope->scale : -1;
        count += listed;
        notable += savings[i] >= least;
    }
    const uint32_t *order = order_by_weight(scope->pool, savings, profile->function_count);

    struct table *table = table_create(scope->pool, "imbalance", nullptr);
    view_add_function_columns(table);
    table_add_column(table, "saving", scope->unit);
    table_add_column(table, "balance", UNIT_SHARE);
    table_add_column(table, view_measure(scope), scope->unit);
    view_add_spread_columns(table, scope, view_measure(scope));
    for (size_t i = 0; i < count && i < scope_top(scope, MIN(MAX(notable, 3), SCREENFUL)); i++) {
        const struct profile_function *function = &profile->functions[order[i]];
        const struct statistic *statistic = view_measured(scope, &tallies[order[i]]);
        view_put_function(table, profile, function, function->file, function->line);
        table_number(table, savings[order[i]]);
        table_number(table, share_of(statistic->mean, statistic->max));
        table_number(table, statistic->sum * scope->scale);
        view_put_spread(table, scope, statistic);
    }
    view_note_hidden(table, count - table_rows(table));
    if (scope->rank_count == 1 && !scope->query.over_threads)
        table_note(table, "One rank is always in balance; --over threads compares its threads.");
    else
        table_note(table, "Saving is the maximum less the mean.%s",
                   whole ? "" : " Waiting in MPI and OpenMP is left out.");
    view_lay_out(table, scope, before, view_measure(scope), after);
    view_title(table, scope, scope->query.over_threads ? "Imbalance over threads" : "Imbalance over ranks");
    return table;
}

const struct view imbalance_view = {"imbalance", TAKES_ALL, build};
