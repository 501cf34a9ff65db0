/* More time in MPI than imbalance, a stalled rank and the MPI analysis's findings explain. */
#include <math.h>
#include <string.h>

#include "common/util.h"
#include "report/findings/finder.h"

#define LEAST_SHARE 0.15
#define IN_TURN " Ranks may also be slow in turn: see --view imbalance."
#define POLL_LESS "Poll less often, unless the ranks have nothing else to do." IN_TURN

static const char *advice_for(const char *call)
{
    static const struct {
        const char *part, *advice;
    } table[] = {
        {"mpi_init", "This is MPI's start-up, which a longer run would make up for."},
        {"mpi_finalize",
         "Ranks that end early wait there for the rest; see --view ranks and --view timeline."},
        {"mpi_barrier", "Remove barriers that the algorithm does not need." IN_TURN},
        {"mpi_test", POLL_LESS},
        {"mpi_iprobe", POLL_LESS},
        {"mpi_all", "Make fewer, larger collective calls, or use fewer ranks." IN_TURN},
    };
    for (size_t i = 0; i < ARRAY_SIZE(table); i++)
        if (strcasestr(call, table[i].part))
            return table[i].advice;
    return "Send fewer, larger messages, overlap them with work, or use fewer ranks." IN_TURN;
}

int find_mpi(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    double ranks = (double)summary->scope->rank_count, in_mpi = summary->hotspots->of_kind[WORK_MPI] / ranks;
    double waiting = stake_of(summary, "imbalance") + stake_of(summary, "stalled_rank") * (1 - 1 / ranks);
    /* The analysis measures the same waiting, where it happens. */
    waiting = fmax(waiting, stake_of(summary, "late_sender") + stake_of(summary, "late_receiver") +
                                stake_of(summary, "collective_wait"));
    double tiny = stake_of(summary, "tiny_messages"), unexplained = in_mpi - waiting - tiny;
    if (in_mpi == 0 || unexplained < LEAST_SHARE * (usage->mean_outside + usage->mpi_time / ranks))
        return 0;
    finding->stake = fmin(unexplained, usage->elapsed);
    finding->title =
        pool_printf(pool, "MPI takes %s of the run%s.", say_share_of_run(summary, finding->stake).text,
                    waiting ? ", besides the waiting for slower ranks"
                    : tiny  ? ", besides the tiny messages"
                            : "");
    finding->evidence = pool_printf(pool, "%s.", say_hotspots(summary, WORK_MPI, finding));
    finding->advice = usage->complete ? advice_for(hotspot_of_kind(summary->hotspots, WORK_MPI)->name)
                                      : "This may be waiting for other ranks; look at all of them to tell.";
    return 1;
}
