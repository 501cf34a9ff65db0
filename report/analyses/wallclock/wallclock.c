#include "report/analyses/wallclock/waits.h"

#define LEAST_SHARE 0.005
#define NAME_WIDTH 24

static int line(const struct summary *summary, const char **text)
{
    struct pool *pool = summary->pool;
    if (!has_waits(summary->scope))
        return 0;
    const struct waits *waits = waits_of(summary->scope, "blocked_time", true);
    const struct scope *wall = scope_in_named(summary->scope, "wall_time");
    const struct scope *preempted = scope_in_named(summary->scope, "preempted_time");
    if (!waits || !wall || !preempted)
        return -1;
    if (wall->total == 0)
        return 0;
    *text = pool_printf(pool, "blocked %s, preempted %s of wall time",
                        say_share(waits->scope->total / wall->total).text,
                        say_share(preempted->total / wall->total).text);
    const struct hotspot *top = waits->places->spots;
    if (waits->places->count && top->amount >= LEAST_SHARE * wall->total)
        *text = pool_printf(pool, "%s; longest is %s, %s", *text, hotspot_label(pool, top, NAME_WIDTH),
                            say_share(top->amount / wall->total).text);
    return 0;
}

const struct analysis_report wallclock_report = {
    .title = "Waiting",
    .analysis = ANALYSIS_WALLCLOCK,
    .line = line,
    .views = (const struct view *const[]){&waits_view, nullptr},
    .finders = (const struct finder_row[]){{"hung", find_hung, 0}, {}},
};
