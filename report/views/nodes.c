/* Each node's totals. */
#include <math.h>

#include "report/members.h"
#include "report/usage.h"
#include "report/view.h"

static const struct column columns[] = {
    {"host", UNIT_TEXT},
    {"ranks", UNIT_COUNT},
    {"cpu_time", UNIT_SECONDS},
    {"useful_time", UNIT_SECONDS},
    {"mpi_time", UNIT_SECONDS},
    {"useful_per_rank", UNIT_SECONDS},
    {"useful_relative", UNIT_SHARE},
    {"busy_cores", UNIT_NUMBER},
    {"requested_cores", UNIT_COUNT},
    {"cores", UNIT_COUNT},
    {"memory", UNIT_BYTES},
    {"memory_limit", UNIT_BYTES},
    {"shared", UNIT_INDEX},
    {"cpu_model", UNIT_TEXT},
    {},
};

static const struct field layout[] = {
    {"host", "Host", LOOK_NAME, 0},
    {"ranks", "Ranks", LOOK_PLAIN, 0},
    {"exclusive", "Self", LOOK_PLAIN, 0},
    {"inclusive", "Total", LOOK_PLAIN, 0},
    {"cpu_time", "CPU", LOOK_PLAIN, 1},
    {"mpi_time", "MPI", LOOK_PLAIN, 2},
    {"busy_cores", "Busy cores", LOOK_PLAIN, 4},
    {"requested_cores", "Asked", LOOK_PLAIN, 4},
    {"memory", "Memory", LOOK_PLAIN, 3},
    {"memory_limit", "Limit", LOOK_PLAIN, 6},
    {"useful_per_rank", "Useful/rank", LOOK_PLAIN, 0},
    {"useful_relative", "", LOOK_BAR, 5},
    {},
};

static void put_node(struct table *table, const struct usage *usage, const struct node_usage *node,
                     double most)
{
    table_text(table, node->node->name);
    table_number(table, node->member_count);
    table_number(table, node->cpu_time);
    table_number(table, node->useful);
    table_number(table, node->mpi_time);
    table_number(table, node->useful / node->member_count);
    table_number(table, share_of(node->useful / node->member_count, most));
    table_number(table, share_of(node->cpu_time, usage->elapsed));
    table_number(table, if_known(node->node->requested_cores));
    table_number(table, if_known(node->node->cores));
    table_number(table, if_known(node->memory));
    table_number(table, if_known(node->node->memory_limit));
    table_number(table, node->node->shared);
    table_text(table, node->node->cpu_model);
}

static struct table *build(struct scope *scope)
{
    const struct usage *usage = usage_of(scope);
    const struct amounts *amounts = usage ? members_of_ranks(scope) : nullptr;
    if (!amounts)
        return nullptr;
    double most = 0;
    for (size_t i = 0; i < usage->node_count; i++)
        most = fmax(most, usage->nodes[i].useful / usage->nodes[i].member_count);
    struct table *table = table_create(scope->pool, "nodes", columns);
    members_add_columns(table, scope);
    for (const struct node_usage *node = usage->nodes; node < usage->nodes + usage->node_count; node++) {
        struct amounts sum = {};
        for (size_t i = 0; i < node->member_count; i++) {
            sum.exclusive += amounts[node->members[i]].exclusive;
            sum.inclusive += amounts[node->members[i]].inclusive;
        }
        put_node(table, usage, node, most);
        members_put(table, scope, sum);
    }
    table->layout = layout;
    members_finish(table, scope, "Nodes", "useful_per_rank");
    return table;
}

const struct view nodes_view = {"nodes", TAKES_ALL, build};
