#include "report/analyses/openmp/parallel_regions.h"

#include <math.h>

#include "common/analysis.h"
#include "reducer/readable.h"
#include "report/keys.h"

#define SMALL_WORK_SECONDS 100e-6
#define MANY_INSTANCES 1000

static const char *const metrics[OMP_AMOUNT_COUNT] = {"omp_instances", "omp_threads",  "omp_elapsed",
                                                      "omp_parallel",  "omp_work",     "omp_barrier_wait",
                                                      "omp_imbalance", "omp_lock_wait"};

/* A region's amounts lie at the first instruction of its body, which has the line of the directive. */
static struct place place_of(const struct profile *profile, size_t point)
{
    const struct profile_site *site = site_of(profile, point);
    while (site->inlined_at != PROFILE_NONE)
        site = &profile->sites[site->inlined_at];
    return (struct place){&profile->functions[site->function], site->file, site->line};
}

/* GCC gives the call that opens a region no line, so it can seem to come from whatever was inlined before it.
 * But it names the body after the function. */
static const char *opener_of(const struct scope *scope, const struct work *work,
                             const struct parallel_region *region)
{
    const char *body = region->place.function->name, *mark = strstr(body, OUTLINED_MARK);
    if (mark)
        return pool_printf(scope->pool, "%.*s", (int)(mark - body), body);
    /* In a stripped library the nearest caller with a name is another library's. */
    const struct profile_function *caller =
        work->caller == PROFILE_NONE ? nullptr : function_of(scope->profile, work->caller);
    return caller && caller->module == region->place.function->module ? caller->name : nullptr;
}

static void measure_serial(const struct scope *scope, struct parallel_regions *regions)
{
    for (size_t i = 0; i < scope->rank_count; i++) {
        const struct profile_rank *rank = scope->ranks[i];
        if (rank->analyses & ANALYSIS_OPENMP) {
            regions->ranks++;
            regions->life += measured_seconds(rank);
        }
    }
    regions->serial = fmax(regions->life - regions->totals[OMP_PARALLEL], 0);
}

const struct parallel_regions *parallel_regions_of(struct scope *scope, const struct work *work)
{
    const struct profile *profile = scope->profile;
    const double *amounts[OMP_AMOUNT_COUNT];
    for (size_t i = 0; i < OMP_AMOUNT_COUNT; i++)
        if (!(amounts[i] = amounts_of_points(scope, metrics[i])))
            return nullptr;

    struct parallel_regions *regions = POOL_NEW(scope->pool, struct parallel_regions, 1);
    struct keys bodies = {.pool = scope->pool};
    double *longest = POOL_NEW(scope->pool, double, profile->location_count);
    for (size_t point = 0; point < profile->point_count; point++) {
        if (!amounts[OMP_THREADS][point] && !amounts[OMP_WORK][point] && !amounts[OMP_ELAPSED][point] &&
            !amounts[OMP_BARRIER_WAIT][point])
            continue;
        size_t row = keys_number(&bodies, (struct key){.numbers = {profile->points[point].location}});
        if (row == regions->count)
            *POOL_APPEND(scope->pool, regions->rows, regions->count) =
                (struct parallel_region){.place = place_of(profile, point)};
        struct parallel_region *region = &regions->rows[row];
        for (size_t i = 0; i < OMP_AMOUNT_COUNT; i++) {
            region->amounts[i] += amounts[i][point];
            regions->totals[i] += amounts[i][point];
        }
        if (amounts[OMP_ELAPSED][point] > longest[row]) {
            longest[row] = amounts[OMP_ELAPSED][point];
            region->opener = opener_of(scope, &work[frame_of_point(profile, point)], region);
        }
    }
    measure_serial(scope, regions);
    return regions;
}

double parallel_region_threads(const struct parallel_region *region)
{
    const double *amounts = region->amounts;
    /* An instance that began in a pause was not counted. */
    return amounts[OMP_INSTANCES] ? amounts[OMP_THREADS] / amounts[OMP_INSTANCES]
                                  : round(share_of(omp_thread_time(amounts), amounts[OMP_ELAPSED]));
}

const char *say_parallel_region(struct pool *pool, const struct parallel_region *region,
                                struct finding *finding)
{
    return pool_printf(
        pool, "in %s",
        say_place(pool, region->opener ?: region->place.function->name, &region->place, finding));
}

bool parallel_region_is_small(const struct parallel_region *region)
{
    const double *amounts = region->amounts;
    return amounts[OMP_INSTANCES] >= MANY_INSTANCES &&
           amounts[OMP_WORK] < SMALL_WORK_SECONDS * amounts[OMP_THREADS];
}

/* Nested regions run side by side, each on a part of the rank's cores. */
double parallel_region_stake(const struct summary *summary, const struct parallel_regions *regions,
                             const struct parallel_region *region, double thread_time)
{
    double cores = summary->usage->cores / (double)summary->scope->rank_count;
    bool is_nested = region->amounts[OMP_PARALLEL] < region->amounts[OMP_ELAPSED] / 2;
    return thread_time / regions->ranks / fmax(parallel_region_threads(region), is_nested ? cores : 1);
}

bool threads_share_cores(const struct summary *summary)
{
    const struct rank_usage *usage = &summary->usage->ranks[summary->usage->slowest];
    return usage->heavy_cpus && usage->heavy_threads > usage->heavy_cpus;
}
