#include "report/analyses/io/suspect.h"

#include <math.h>

#include "report/analyses/io/sites.h"

/* One delay in a short run is no pattern. */
#define LEAST_SECONDS 0.01
/* A file with this much of its family's amount is named in its place. */
#define DOMINANT 0.75

/* From the ready-made statistics, which spares most jobs a pass over their ranks. */
static int bound_by_rank(struct scope *scope, enum io_cost cost, double *bound)
{
    struct scope *in_cost;
    if (io_metric(scope, io_cost_metrics[cost], &in_cost) < 0)
        return -1;
    *bound = 0;
    if (!in_cost || in_cost->total == 0)
        return 0;
    const struct tally *tallies = scope_contexts(in_cost);
    for (size_t i = 0; tallies && i < scope->profile->context_count; i++)
        if (scope->profile->contexts[i].parent == PROFILE_NONE && tallies[i].inclusive.sum > 0)
            *bound += (double)tallies[i].inclusive.max * in_cost->scale;
    return tallies ? 0 : -1;
}

static void name_file(struct pool *pool, struct suspect *suspect, uint32_t number, enum io_amount amount)
{
    const struct io_books *books = suspect->books;
    const struct io_family *family = &books->families[number];
    for (const struct io_file *file = books->files; file < books->files + books->file_count; file++)
        if (file->family == number && !file->is_group &&
            file->amounts[amount] > DOMINANT * family->amounts[amount]) {
            suspect->file = io_say_path(pool, file->path, LABEL_WIDTH);
            suspect->amounts = file->amounts;
            return;
        }
    suspect->file = io_say_path(pool, family->path, LABEL_WIDTH);
    suspect->amounts = family->amounts;
    if (!family->has_group)
        suspect->file = pool_printf(pool, "%s (%s file%s)", suspect->file, say_count(family->file_count).text,
                                    plural(family->file_count));
}

/* Without the costs that have findings of their own. */
static double weight_of(const struct summary *summary, const struct io_site *site, enum io_cost cost)
{
    double weight = site->times[cost];
    for (int other = COST_ALL + 1; cost == COST_ALL && other < COST_COUNT; other++)
        weight -= stake_of(summary, io_cost_findings[other]) > 0 ? site->times[other] : 0;
    return weight;
}

static int locate(struct summary *summary, const struct charge *charge, struct finding *finding,
                  struct suspect *suspect)
{
    struct pool *pool = summary->pool;
    const struct io_sites *sites = io_sites_of(summary->scope, suspect->books);
    if (!sites)
        return -1;
    const struct io_site *worst = nullptr;
    double most = 0, total = 0;
    for (const struct io_site *site = sites->sites; site < sites->sites + sites->count; site++) {
        double weight = weight_of(summary, site, charge->cost);
        total += weight;
        if (weight > most) {
            most = weight;
            worst = site;
        }
    }
    if (!worst)
        return 0;
    if (worst->family[charge->cost] != PROFILE_NONE)
        name_file(pool, suspect, worst->family[charge->cost],
                  charge->cost == COST_ALL ? IO_TIME : charge->count);
    suspect->place = pool_printf(pool, " %s of that time is at %s%s%s.", say_share(most / total).text,
                                 say_spot(pool, &worst->spot, finding), suspect->file ? ", mostly on " : "",
                                 suspect->file ?: "");
    return 0;
}

int io_find_suspect(struct summary *summary, const struct charge *charge, struct finding *finding,
                    struct suspect *suspect)
{
    double elapsed = summary->usage->elapsed, bound;
    double least = fmax(charge->least_share * elapsed, LEAST_SECONDS) + charge->explained;
    if (bound_by_rank(summary->scope, charge->cost, &bound) < 0)
        return -1;
    if (bound < least)
        return 0;
    const struct io_books *books = io_books_read(summary->scope);
    if (!books)
        return -1;
    double time = books->busiest[charge->cost].time;
    if (time < least || books->totals[charge->count] < charge->least_calls)
        return 0;
    finding->stake = fmin(time - charge->explained, elapsed);
    *suspect = (struct suspect){.books = books, .amounts = books->totals, .place = ""};
    suspect->thread = summary->scope->rank_count == 1
                          ? pool_printf(summary->pool, "%s", say_seconds(time).text)
                          : pool_printf(summary->pool, "up to %s, in rank %u", say_seconds(time).text,
                                        books->busiest[charge->cost].rank);
    return locate(summary, charge, finding, suspect) < 0 ? -1 : 1;
}
