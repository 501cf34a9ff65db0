#include "report/members.h"

#include "report/view.h"

#define SCREENFUL 32

struct relay {
    const struct scope *scope;
    member_visitor *visit;
    void *argument;
};

bool members_are_filtered(const struct scope *scope)
{
    const struct query *query = &scope->query;
    return query->module || query->function || query->threads || scope->selection.metric != METRIC_CPU_TIME;
}

static void relay_member(void *argument, const struct profile_rank *rank, uint32_t thread,
                         const uint64_t *exclusive, const uint64_t *inclusive)
{
    const struct relay *relay = argument;
    double scale = relay->scope->scale;
    relay->visit(relay->argument, scope_index_of(relay->scope, rank), thread,
                 (struct amounts){(double)*exclusive * scale, (double)*inclusive * scale});
}

int members_visit(struct scope *scope, bool threads, member_visitor *visit, void *argument)
{
    const struct profile *profile = scope->profile;
    uint32_t *group = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    for (size_t i = 0; i < profile->context_count; i++)
        group[i] = scope->wanted[profile->contexts[i].function] ? 0 : PROFILE_NONE;
    struct grouping grouping = scope_context_forest(scope);
    grouping.group = group;
    grouping.group_count = 1;
    struct selection selection = scope->selection;
    selection.over_threads = threads;
    struct relay relay = {scope, visit, argument};
    return tally_each(scope->profile, &selection, &grouping, relay_member, &relay, scope->error);
}

static void store(void *argument, size_t index, uint32_t, struct amounts amounts)
{
    ((struct amounts *)argument)[index] = amounts;
}

struct amounts *members_of_ranks(struct scope *scope)
{
    struct amounts *amounts = POOL_NEW(scope->pool, struct amounts, scope->rank_count);
    return members_are_filtered(scope) && members_visit(scope, false, store, amounts) < 0 ? nullptr : amounts;
}

void members_add_columns(struct table *table, const struct scope *scope)
{
    if (!members_are_filtered(scope))
        return;
    table_add_column(table, "exclusive", scope->unit);
    table_add_column(table, "inclusive", scope->unit);
}

void members_put(struct table *table, const struct scope *scope, struct amounts amounts)
{
    if (!members_are_filtered(scope))
        return;
    table_number(table, amounts.exclusive);
    table_number(table, amounts.inclusive);
}

void members_finish(struct table *table, const struct scope *scope, const char *title, const char *column)
{
    size_t top = scope_top(scope, SCREENFUL);
    if (table_rows(table) > top) {
        column = members_are_filtered(scope) ? view_measure(scope) : column;
        table_sort(table, column);
        title = pool_printf(table->pool, "%s, heaviest first", title);
    }
    view_title(table, scope, title);
    view_keep_top(table, top);
}
