/* The MPI analysis's line in the summary, and the list of its views and findings. */
#include "report/analyses/mpi/mpi.h"
#include "report/pauses.h"

double mpi_rank_time(const struct scope *scope)
{
    double time = 0;
    for (size_t i = 0; i < scope->rank_count; i++)
        time += measured_seconds(scope->ranks[i]);
    return time;
}

void mpi_title(struct table *table, const struct scope *scope, const char *what)
{
    struct pool *pool = table->pool;
    const char *who = scope->rank_count == 1
                          ? pool_printf(pool, "rank %u", scope->ranks[0]->rank)
                          : pool_printf(pool, "%s ranks", say_count(scope->rank_count).text);
    table->title = pool_printf(pool, "%s in %s of %s%s%s%s%s", what, who, text_basename(scope->step->program),
                               scope->profile->step_count > 1 ? ", step " : "",
                               scope->profile->step_count > 1 ? scope->step->name : "",
                               scope->query.threads ? ", thread " : "", scope->query.threads ?: "");
}

static int line(const struct summary *summary, const char **text)
{
    double totals[MPI_METRIC_COUNT], whole = mpi_rank_time(summary->scope);
    if (mpi_totals(summary->scope, totals) < 0)
        return -1;
    if (totals[MPI_CALLS] == 0) {
        *text = "no calls were counted; " MPI_NEEDS;
        return 0;
    }
    /* Threads can be in MPI at the same time. */
    const char *share = totals[MPI_TIME] > whole ? ""
                                                 : pool_printf(summary->pool, " (%s of the ranks' time)",
                                                               say_share(totals[MPI_TIME] / whole).text);
    *text = pool_printf(summary->pool, "%s call%s with %s in %s%s, of which %s is waiting",
                        say_count(totals[MPI_CALLS]).text, plural(totals[MPI_CALLS]),
                        say_bytes(totals[MPI_BYTES]).text, say_seconds(totals[MPI_TIME]).text, share,
                        say_seconds(totals[MPI_WAIT]).text);
    return 0;
}

static const struct view *const views[] = {&mpi_view, &mpi_sites_view, &mpi_sizes_view, &mpi_peers_view,
                                           nullptr};

static const struct finder_row finders[] = {
    {"late_sender", find_late_sender, 0},
    {"late_receiver", find_late_receiver, 0},
    {"collective_wait", find_collective_wait, 0},
    {"tiny_messages", find_tiny_messages, 0},
    {},
};

const struct analysis_report mpi_report = {"MPI", ANALYSIS_MPI, line, views, finders};
