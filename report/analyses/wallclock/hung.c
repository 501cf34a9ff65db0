/* A rank had long been in one blocking call, and done no work, when it was killed or read. */
#include <math.h>
#include <sys/param.h>

#include "report/analyses/wallclock/waits.h"

/* Ending a job takes a launcher a moment. */
#define LEAST_SECONDS 3
#define LEAST_SHARE 0.1
/* Of a core. Less is the stirring of threads that poll. */
#define WORKING_SHARE 0.05

/* Since the rank was last at work, or -1. */
static double seconds_quiet(struct scope *scope, const struct profile_rank *rank)
{
    struct profile_details details;
    if (profile_read_rank(scope->profile, (size_t)(rank - scope->profile->ranks), READ_BINS, &details,
                          scope->error) < 0)
        return -1;
    uint64_t last = rank->start;
    for (const struct profile_bin *bin = details.bins; bin < details.bins + details.bin_count; bin++) {
        double width = ldexp(1, (int)bin->shift);
        if ((double)bin->cpu_time >= fmax(WORKING_SHARE * width, 2e9 / fmax(rank->rate, 1)) ||
            (double)bin->cpu_time >= width / 2)
            last = MAX(last, bin->start + bin->cpu_time);
    }
    return span_seconds(last, rank->end);
}

int find_hung(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    if (!has_waits(summary->scope))
        return 0;
    const struct waits *waits = waits_of(summary->scope, "unfinished_wait_time", true);
    if (!waits)
        return -1;
    double least = fmax(LEAST_SECONDS, LEAST_SHARE * summary->usage->elapsed);
    const struct hotspot *place = likely_cause(waits, least);
    if (!place)
        return 0;
    const struct statistic *spread = spread_of(waits, place);
    if (!spread)
        return -1;
    const struct profile_rank *rank = rank_with_most(summary->scope, spread);
    double quiet = seconds_quiet(summary->scope, rank), stake = fmin(quiet, to_seconds((double)spread->max));
    if (stake < least)
        return quiet < 0 ? -1 : 0;

    bool runs = strcmp(summary->scope->profile->job.ending, "running") == 0;
    const char *who =
        summary->scope->step->size > 1 ? pool_printf(pool, "Rank %u", rank->rank) : "The program";
    finding->stake = stake;
    finding->title =
        pool_printf(pool,
                    runs ? "%s has been blocked in %s for the last %s."
                         : "%s was blocked in %s for the last %s before it was ended.",
                    who, place->name[0] == '<' ? "an unknown place" : hotspot_label(pool, place, LABEL_WIDTH),
                    say_seconds(stake).text);
    finding->evidence =
        pool_printf(pool, "Of the calls that %s not returned, summed over threads and ranks, %s.",
                    runs ? "have" : "had", say_waits(pool, waits, place, finding));
    finding->advice = pool_printf(pool,
                                  "Find out why what it waits for does not come; --view top-down --metric "
                                  "unfinished_wait_time --rank %u shows where each thread stands.",
                                  rank->rank);
    return 1;
}
