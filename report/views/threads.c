/* Each thread's totals and placement. */
#include <math.h>

#include "common/rankset.h"
#include "report/members.h"
#include "report/usage.h"
#include "report/view.h"

static const struct column columns[] = {
    {"rank", UNIT_INDEX},
    {"thread", UNIT_INDEX},
    {"host", UNIT_TEXT},
    {"cpu_time", UNIT_SECONDS},
    {"useful_time", UNIT_SECONDS},
    {"mpi_time", UNIT_SECONDS},
    {"openmp_time", UNIT_SECONDS},
    {"useful_share", UNIT_SHARE},
    {"samples", UNIT_COUNT},
    {"preemptions", UNIT_COUNT},
    {"cpu_count", UNIT_COUNT},
    {"first_cpu", UNIT_INDEX},
    {},
};

static const struct field layout[] = {
    {"rank", "Rank", LOOK_PLAIN, 0},
    {"thread", "Thread", LOOK_PLAIN, 0},
    {"host", "Host", LOOK_NAME, 7},
    {"exclusive", "Self", LOOK_PLAIN, 0},
    {"inclusive", "Total", LOOK_PLAIN, 0},
    {"cpu_time", "CPU", LOOK_PLAIN, 0},
    {"mpi_time", "MPI", LOOK_PLAIN, 2},
    {"openmp_time", "OpenMP", LOOK_PLAIN, 1},
    {"preemptions", "Preempted", LOOK_PLAIN, 6},
    {"cpu_count", "CPUs", LOOK_PLAIN, 3},
    {"first_cpu", "First", LOOK_PLAIN, 3},
    {"useful_time", "Useful", LOOK_PLAIN, 0},
    {"useful_share", "", LOOK_BAR, 4},
    {},
};

struct threads {
    size_t *first; /* for each selected rank, and one more: the place of its thread 0 */
    struct profile_thread *threads;
    struct amounts *amounts;
};

static void store_threads(void *argument, size_t index, const struct profile_details *details)
{
    struct threads *all = argument;
    for (size_t i = 0; i < details->thread_count; i++)
        all->threads[all->first[index] + i] = details->threads[i];
}

static void store_amounts(void *argument, size_t index, uint32_t thread, struct amounts amounts)
{
    struct threads *all = argument;
    all->amounts[all->first[index] + thread] = amounts;
}

static int read_threads(struct scope *scope, struct threads *all)
{
    all->first = POOL_NEW(scope->pool, size_t, scope->rank_count + 1);
    for (size_t i = 0; i < scope->rank_count; i++)
        all->first[i + 1] = all->first[i] + scope->ranks[i]->rows[DETAIL_THREADS].count;
    all->threads = POOL_NEW(scope->pool, struct profile_thread, all->first[scope->rank_count]);
    all->amounts = POOL_NEW(scope->pool, struct amounts, all->first[scope->rank_count]);
    if (scope_each_rank(scope, READ_THREADS, store_threads, all) < 0)
        return -1;
    return members_are_filtered(scope) ? members_visit(scope, true, store_amounts, all) : 0;
}

static void put_thread(struct table *table, const struct profile *profile, const struct profile_rank *rank,
                       uint32_t number, const struct profile_thread *thread)
{
    double useful = useful_seconds(thread->cpu_time, thread->activity_time);
    table_number(table, rank->rank);
    table_number(table, number);
    table_text(table, profile->nodes[rank->node].name);
    table_number(table, to_seconds(thread->cpu_time));
    table_number(table, useful);
    table_number(table, to_seconds(thread->activity_time[ACTIVITY_MPI]));
    table_number(table, to_seconds(thread->activity_time[ACTIVITY_OPENMP]));
    table_number(table, share_of(useful, measured_seconds(rank)));
    table_number(table, thread->samples);
    table_number(table, thread->preemptions);
    table_number(table, if_known(thread->cpu_count));
    table_number(table, thread->cpu_count ? (double)thread->first_cpu : NAN);
}

static struct table *build(struct scope *scope)
{
    struct threads all;
    if (read_threads(scope, &all) < 0)
        return nullptr;
    struct table *table = table_create(scope->pool, "threads", columns);
    members_add_columns(table, scope);
    for (size_t i = 0; i < scope->rank_count; i++)
        for (size_t at = all.first[i]; at < all.first[i + 1]; at++) {
            uint32_t number = (uint32_t)(at - all.first[i]);
            if (!all.threads[at].cpu_time || !rankset_contains(scope->query.threads, number))
                continue;
            put_thread(table, scope->profile, scope->ranks[i], number, &all.threads[at]);
            members_put(table, scope, all.amounts[at]);
        }
    table->layout = layout;
    members_finish(table, scope, "Threads", "useful_time");
    return table;
}

const struct view threads_view = {"threads", TAKES_ALL, build};
