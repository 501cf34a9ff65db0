#include "report/analyses/wallclock/stall.h"

#include "report/analyses/wallclock/waits.h"

/* Only the heaviest are looked at, and only where a rank exceeds the mean by so many nanoseconds. */
#define PLACES_TRIED 20
#define LEAST_EXCESS 1e8

static double outside_mpi(const struct waits *waits)
{
    return waits->scope->total - waits->places->of_kind[WORK_MPI];
}

/* Sets stall->rank to the one that stands out most at any one place. */
static int choose_rank(const struct waits *blocked, struct stall *stall)
{
    double most = LEAST_EXCESS;
    for (size_t i = 0; i < blocked->places->count && i < PLACES_TRIED; i++) {
        const struct hotspot *place = &blocked->places->spots[i];
        const struct statistic *spread = spread_of(blocked, place);
        if (!spread)
            return -1;
        if (place->kind != WORK_MPI && (double)spread->max - spread->mean > most) {
            most = (double)spread->max - spread->mean;
            stall->rank = rank_with_most(blocked->scope, spread);
        }
    }
    return 0;
}

static int measure_rank(struct scope *of_rank, struct pool *pool, struct stall *stall,
                        struct finding *finding)
{
    const struct waits *blocked = waits_of(of_rank, "blocked_time", true);
    const struct waits *wall = blocked ? waits_of(of_rank, "wall_time", true) : nullptr;
    if (!wall)
        return -1;
    stall->off = outside_mpi(blocked);
    stall->mpi = wall->places->of_kind[WORK_MPI];
    const struct hotspot *cause = likely_cause(blocked, CAUSE_SHARE * stall->off) ?: blocked->places->spots;
    stall->places = blocked->places->count ? say_waits(pool, blocked, cause, finding) : nullptr;
    stall->advice = stall->places ? wait_kind_of(cause)->advice : nullptr;
    return 0;
}

int measure_stall(struct scope *scope, struct stall *stall, struct finding *finding)
{
    const struct waits *blocked = waits_of(scope, "blocked_time", true);
    if (!blocked || choose_rank(blocked, stall) < 0)
        return -1;
    if (!stall->rank)
        return 0;
    const struct waits *wall = waits_of(scope, "wall_time", true);
    if (!wall)
        return -1;
    stall->all_off = outside_mpi(blocked);
    stall->all_mpi = wall->places->of_kind[WORK_MPI];

    struct query query = scope->query;
    query.step = scope->step->name;
    query.ranks = pool_printf(scope->pool, "%u", stall->rank->rank);
    struct scope *of_rank = scope_open(scope->profile, &query, scope->error);
    int status = of_rank ? measure_rank(of_rank, scope->pool, stall, finding) : -1;
    scope_close(of_rank);
    return status;
}
