#include "database/tally.h"

#include <stdlib.h>

#include "common/rankset.h"
#include "database/memory.h"
#include "database/reader.h"
#include "database/rollup.h"

/* One pass over the selected values. */
struct pass {
    const struct selection *selection;
    /* Gets each selected thread's values; a member is one such run, or all of a rank's. */
    void (*add)(struct pass *pass, const struct profile_value *values, size_t count);
    void (*end_member)(struct pass *pass, const struct profile_rank *rank, uint32_t thread); /* or nullptr */

    struct rollup *rollup;
    struct spreads spreads;
    tally_visitor *visit;
    void *argument;
    unsigned __int128 *point_sums;
};

bool selection_has_rank(const struct selection *selection, const struct profile_rank *rank)
{
    return rank->step == selection->step && (!selection->nodes || selection->nodes[rank->node]) &&
           rankset_contains(selection->ranks, rank->rank);
}

static void pass_rank(struct pass *pass, const struct profile_rank *rank,
                      const struct profile_details *details)
{
    const struct selection *selection = pass->selection;
    const struct profile_value *value = details->values, *end = value + details->value_count;
    while (value < end && value->metric < selection->metric)
        value++;
    for (uint32_t thread = 0; thread < rank->rows[DETAIL_THREADS].count; thread++) {
        const struct profile_value *first = value;
        while (value < end && value->metric == selection->metric && value->thread == thread)
            value++;
        if (!rankset_contains(selection->threads, thread))
            continue;
        pass->add(pass, first, value - first);
        if (pass->end_member && selection->over_threads &&
            (value > first || details->threads[thread].cpu_time))
            pass->end_member(pass, rank, thread);
    }
    if (pass->end_member && !selection->over_threads)
        pass->end_member(pass, rank, 0);
}

static int run_pass(struct profile *profile, struct pass *pass, struct error *error)
{
    unsigned wanted = READ_VALUES | (pass->selection->over_threads ? READ_THREADS : 0);
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct profile_rank *rank = &profile->ranks[profile->reading_order[i]];
        struct profile_details details;
        if (!selection_has_rank(pass->selection, rank))
            continue;
        if (profile_read_details(profile, rank, wanted, &details, error) < 0)
            return -1;
        pass_rank(pass, rank, &details);
        if (profile->on_rank)
            profile->on_rank(i + 1, profile->rank_count);
    }
    return 0;
}

static void add_to_rollup(struct pass *pass, const struct profile_value *values, size_t count)
{
    rollup_add(pass->rollup, values, count);
}

static void end_rollup(struct pass *pass, const struct profile_rank *rank, uint32_t thread)
{
    rollup_finish(pass->rollup);
    if (pass->visit)
        pass->visit(pass->argument, rank, thread, pass->rollup->exclusive, pass->rollup->inclusive);
    else
        spreads_add(pass->spreads, pass->rollup, rank->rank, thread);
    rollup_clear(pass->rollup);
}

int tally_each(struct profile *profile, const struct selection *selection, const struct grouping *grouping,
               tally_visitor *visit, void *argument, struct error *error)
{
    struct pass pass = {selection,      add_to_rollup,       end_rollup, rollup_new(grouping),
                        .visit = visit, .argument = argument};
    int status = run_pass(profile, &pass, error);
    rollup_free(pass.rollup);
    return status;
}

struct tally *tally_groups(struct profile *profile, const struct selection *selection,
                           const struct grouping *grouping, struct error *error)
{
    struct pass pass = {selection, add_to_rollup, end_rollup, .rollup = rollup_new(grouping)};
    struct tally *tallies = nullptr;
    pass.spreads = spreads_new(pass.rollup);
    if (run_pass(profile, &pass, error) == 0) {
        tallies = NEW(struct tally, grouping->group_count);
        for (size_t group = 0; group < grouping->group_count; group++)
            if (spread_reached(pass.spreads.inclusive, group))
                tallies[group] = spreads_result(pass.spreads, group);
    }
    spreads_free(pass.spreads);
    rollup_free(pass.rollup);
    return tallies;
}

static bool sums_are_ready(const struct profile *profile, const struct selection *selection)
{
    if ((selection->threads && *selection->threads) || !profile_has_ready(profile))
        return false;
    for (size_t i = 0; i < profile->rank_count; i++)
        if (profile->ranks[i].step == selection->step && !selection_has_rank(selection, &profile->ranks[i]))
            return false;
    return true;
}

static struct tally *tally_tree(struct profile *profile, const struct selection *selection,
                                enum ready_kind kind, struct error *error)
{
    bool by_function = kind == READY_FUNCTIONS;
    if (selection->over_threads || !sums_are_ready(profile, selection)) {
        struct grouping grouping = grouping_of_contexts(profile, by_function);
        struct tally *tallies = tally_groups(profile, selection, &grouping, error);
        grouping_free(&grouping);
        return tallies;
    }
    size_t count;
    struct ready_row *rows =
        profile_read_ready(profile, kind, selection->step, selection->metric, &count, error);
    if (!rows)
        return nullptr;
    struct tally *tallies = NEW(struct tally, by_function ? profile->function_count : profile->context_count);
    for (size_t i = 0; i < count; i++)
        tallies[rows[i].place] = rows[i].tally;
    free(rows);
    return tallies;
}

struct tally *tally_functions(struct profile *profile, const struct selection *selection, struct error *error)
{
    return tally_tree(profile, selection, READY_FUNCTIONS, error);
}

struct tally *tally_contexts(struct profile *profile, const struct selection *selection, struct error *error)
{
    return tally_tree(profile, selection, READY_CONTEXTS, error);
}

static void add_to_points(struct pass *pass, const struct profile_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pass->point_sums[values[i].point] += values[i].amount;
}

static int sum_points(struct profile *profile, const struct selection *selection, double *sums,
                      struct error *error)
{
    struct pass pass = {selection, add_to_points, .point_sums = NEW(unsigned __int128, profile->point_count)};
    int status = run_pass(profile, &pass, error);
    for (size_t i = 0; i < profile->point_count; i++)
        sums[i] = (double)pass.point_sums[i];
    free(pass.point_sums);
    return status;
}

static int read_points(struct profile *profile, const struct selection *selection, double *sums,
                       struct error *error)
{
    size_t count;
    struct ready_row *rows =
        profile_read_ready(profile, READY_POINTS, selection->step, selection->metric, &count, error);
    if (!rows)
        return -1;
    for (size_t i = 0; i < count; i++)
        sums[rows[i].place] = rows[i].tally.exclusive.sum;
    free(rows);
    return 0;
}

double *tally_points(struct profile *profile, const struct selection *selection, struct error *error)
{
    double *sums = NEW(double, profile->point_count);
    if ((sums_are_ready(profile, selection) ? read_points : sum_points)(profile, selection, sums, error) <
        0) {
        free(sums);
        return nullptr;
    }
    return sums;
}
