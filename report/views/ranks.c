/* Each rank's totals. */
#include <math.h>

#include "report/members.h"
#include "report/usage.h"
#include "report/view.h"

static const struct column columns[] = {
    {"rank", UNIT_INDEX},
    {"host", UNIT_TEXT},
    {"elapsed", UNIT_SECONDS},
    {"cpu_time", UNIT_SECONDS},
    {"max_rss", UNIT_BYTES},
    {"useful_time", UNIT_SECONDS},
    {"mpi_time", UNIT_SECONDS},
    {"openmp_time", UNIT_SECONDS},
    {"kernel_time", UNIT_SECONDS},
    {"useful_relative", UNIT_SHARE},
    {"threads", UNIT_COUNT},
    {"cpus", UNIT_TEXT},
    {"samples", UNIT_COUNT},
    {"preemptions", UNIT_COUNT},
    {"finished", UNIT_INDEX},
    {"program", UNIT_TEXT},
    {"paused_time", UNIT_SECONDS},
    {"paused_cpu_time", UNIT_SECONDS},
    {},
};

static const struct field layout[] = {
    {"rank", "Rank", LOOK_PLAIN, 0},
    {"host", "Host", LOOK_NAME, 0},
    {"exclusive", "Self", LOOK_PLAIN, 0},
    {"inclusive", "Total", LOOK_PLAIN, 0},
    {"elapsed", "Elapsed", LOOK_PLAIN, 2},
    {"paused_time", "Paused", LOOK_PLAIN, 2},
    {"cpu_time", "CPU", LOOK_PLAIN, 1},
    {"mpi_time", "MPI", LOOK_PLAIN, 3},
    {"kernel_time", "Kernel", LOOK_PLAIN, 7},
    {"max_rss", "Memory", LOOK_PLAIN, 4},
    {"threads", "Threads", LOOK_PLAIN, 6},
    {"cpus", "CPUs", LOOK_NAME, 8},
    {"useful_time", "Useful", LOOK_PLAIN, 0},
    {"useful_relative", "", LOOK_BAR, 5},
    {},
};

static void put_rank(struct table *table, const struct profile *profile, const struct profile_rank *rank,
                     double most_useful)
{
    table_number(table, rank->rank);
    table_text(table, profile->nodes[rank->node].name);
    table_number(table, span_seconds(rank->start, rank->end));
    table_number(table, to_seconds(rank->cpu_time));
    table_number(table, if_known(rank->max_rss));
    table_number(table, useful_seconds(rank->cpu_time, rank->activity_time));
    table_number(table, to_seconds(rank->activity_time[ACTIVITY_MPI]));
    table_number(table, to_seconds(rank->activity_time[ACTIVITY_OPENMP]));
    table_number(table, to_seconds(rank->kernel_time));
    table_number(table, share_of(useful_seconds(rank->cpu_time, rank->activity_time), most_useful));
    table_number(table, rank->working_threads);
    table_text(table, rank->cpus);
    table_number(table, rank->samples);
    table_number(table, rank->preemptions);
    table_number(table, rank->finished);
    table_text(table, rank->program);
    table_number(table, rank->paused_by ? to_seconds(rank->paused_time) : NAN);
    table_number(table, rank->paused_by ? to_seconds(rank->paused_cpu_time) : NAN);
}

static struct table *build(struct scope *scope)
{
    const struct amounts *amounts = members_of_ranks(scope);
    if (!amounts)
        return nullptr;
    double most_useful = 0;
    for (size_t i = 0; i < scope->rank_count; i++)
        most_useful =
            fmax(most_useful, useful_seconds(scope->ranks[i]->cpu_time, scope->ranks[i]->activity_time));
    struct table *table = table_create(scope->pool, "ranks", columns);
    members_add_columns(table, scope);
    for (size_t i = 0; i < scope->rank_count; i++) {
        put_rank(table, scope->profile, scope->ranks[i], most_useful);
        members_put(table, scope, amounts[i]);
    }
    table->layout = layout;
    members_finish(table, scope, "Ranks", "useful_time");
    return table;
}

const struct view ranks_view = {"ranks", TAKES_ALL, build};
