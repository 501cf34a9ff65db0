/* Much of the time is in code whose debug information says that it was compiled without optimisation. */
#include "report/findings/finder.h"

#define LEAST_SHARE 0.1

int find_unoptimised(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct profile *profile = summary->scope->profile;
    const struct hotspots *hotspots = summary->hotspots;
    const struct hotspot *first = nullptr;
    double seconds = 0;
    for (const struct hotspot *spot = hotspots->spots; spot < hotspots->spots + hotspots->count; spot++)
        if (spot->kind == WORK_COMPUTE && profile->functions[spot->function].unoptimized) {
            seconds += spot->amount;
            first = first ?: spot;
        }
    if (!first || seconds < LEAST_SHARE * summary->usage->cpu_time)
        return 0;
    finding->stake = as_elapsed(summary, seconds);
    finding->title = pool_printf(pool, "Code that was built without optimisation takes %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence =
        pool_printf(pool, "%s in %s was compiled with -O0 or with no -O option.",
                    say_function(summary, first->function, finding),
                    text_cut(pool, module_name(profile, &profile->functions[first->function]), LABEL_WIDTH));
    finding->advice =
        "Build with -O2 -g and profile again before you tune anything: the hotspots will change.";
    return 1;
}
