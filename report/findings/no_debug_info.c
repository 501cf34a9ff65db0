/* Much of the program's own time has no source lines. */
#include <string.h>

#include "report/findings/finder.h"
#include "report/order.h"

#define LEAST_SHARE 0.25

int find_no_debug_info(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct profile *profile = summary->scope->profile;
    const struct hotspots *hotspots = summary->hotspots;
    double *seconds = POOL_NEW(pool, double, profile->module_count);
    for (const struct hotspot *spot = hotspots->spots; spot < hotspots->spots + hotspots->count; spot++) {
        uint32_t module = profile->functions[spot->function].module;
        if (!spot->is_call && !spot->line && module != PROFILE_NONE)
            seconds[module] += spot->amount;
    }
    double all = 0;
    for (uint32_t i = 0; i < profile->module_count; i++)
        /* A binary that was not found has a note of its own. */
        all += seconds[i] = is_system_module(profile, i) || *profile->modules[i].problem ? 0 : seconds[i];
    if (all == 0 || all < LEAST_SHARE * hotspots->of_kind[WORK_COMPUTE] ||
        all < 0.1 * summary->usage->cpu_time)
        return 0;
    size_t module = heaviest(seconds, profile->module_count);
    finding->title = pool_printf(pool, "%s has no debug information.",
                                 text_cut(pool, profile->modules[module].name, LABEL_WIDTH));
    finding->evidence =
        pool_printf(pool, "%s of the CPU time is in it, with no source lines or inlined functions.",
                    say_share(seconds[module] / summary->usage->cpu_time).text);
    const char *path = profile->modules[module].path;
    bool packaged =
        !strncmp(path, "/usr/", 5) ? strncmp(path, "/usr/local/", 11) != 0 : !strncmp(path, "/lib", 4);
    finding->advice = packaged ? "If you need to see inside it, install its debug package or set "
                                 "DEBUGINFOD_URLS, and run 'rankprof resolve'."
                               : "Build it with -g, which costs no speed, or give its debug files to "
                                 "'rankprof resolve --search-dir DIR'.";
    return 1;
}
