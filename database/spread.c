#include "database/spread.h"

#include <math.h>
#include <stdlib.h>

#include "database/intern.h"
#include "database/memory.h"

#define NO_MEMBER UINT64_MAX

/* A member is its rank and thread in one number, so that the lowest wins ties. */
struct cell {
    /* The squares may wrap around: the deviations derived from them are still exact. */
    unsigned __int128 sum, squares;
    uint64_t min, max, min_member, max_member; /* among the members that reached the group */
    /* The lowest member that did not reach the group is spread.lowest, unless that one did. Only then,
     * which is when `witness` equals it, is `absent_member` kept up. So a member costs what it and
     * the lowest have reached, and not a visit to every group. */
    uint64_t witness, absent_member;
};

struct spread {
    uint32_t *cell_of_group; /* plus one */
    struct cell *cells;
    size_t cell_count;
    uint64_t member_count, lowest;
    uint32_t *groups_of_lowest; /* those that it reached */
    size_t lowest_count;
};

struct spread *spread_new(size_t group_count)
{
    struct spread *spread = NEW(struct spread, 1);
    spread->cell_of_group = NEW(uint32_t, group_count);
    spread->lowest = NO_MEMBER;
    return spread;
}

void spread_free(struct spread *spread)
{
    if (!spread)
        return;
    free(spread->cell_of_group);
    free(spread->cells);
    free(spread->groups_of_lowest);
    free(spread);
}

static struct cell *cell_of(struct spread *spread, uint32_t group)
{
    if (!spread->cell_of_group[group]) {
        APPEND(spread->cells, spread->cell_count,
               (struct cell){.min = UINT64_MAX,
                             .min_member = NO_MEMBER,
                             .witness = NO_MEMBER,
                             .absent_member = NO_MEMBER});
        spread->cell_of_group[group] = spread->cell_count;
    }
    return &spread->cells[spread->cell_of_group[group] - 1];
}

static void add_amount(struct cell *cell, uint64_t member, uint64_t amount)
{
    cell->sum += amount;
    cell->squares += (unsigned __int128)amount * amount;
    if (amount < cell->min || (amount == cell->min && member < cell->min_member)) {
        cell->min = amount;
        cell->min_member = member;
    }
    if (amount > cell->max || (amount == cell->max && member < cell->max_member)) {
        cell->max = amount;
        cell->max_member = member;
    }
}

static uint64_t lowest_absent(const struct spread *spread, const struct cell *cell)
{
    return cell->witness == spread->lowest ? cell->absent_member : spread->lowest;
}

static void replace_lowest(struct spread *spread, uint64_t member, const uint64_t *amounts,
                           const uint32_t *groups, size_t count)
{
    spread->groups_of_lowest = memory_resize(spread->groups_of_lowest, count, sizeof *groups);
    spread->lowest_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!amounts[groups[i]])
            continue;
        struct cell *cell = cell_of(spread, groups[i]);
        cell->absent_member = lowest_absent(spread, cell);
        cell->witness = member;
        spread->groups_of_lowest[spread->lowest_count++] = groups[i];
    }
    spread->lowest = member;
}

static void note_absences(struct spread *spread, uint64_t member, const uint64_t *amounts)
{
    for (size_t i = 0; i < spread->lowest_count; i++) {
        uint32_t group = spread->groups_of_lowest[i];
        if (!amounts[group] && member < cell_of(spread, group)->absent_member)
            cell_of(spread, group)->absent_member = member;
    }
}

void spread_add(struct spread *spread, uint32_t rank, uint32_t thread, const uint64_t *amounts,
                const uint32_t *groups, size_t count)
{
    uint64_t member = KEY_PAIR(rank, thread);
    for (size_t i = 0; i < count; i++)
        if (amounts[groups[i]])
            add_amount(cell_of(spread, groups[i]), member, amounts[groups[i]]);
    if (member < spread->lowest)
        replace_lowest(spread, member, amounts, groups, count);
    else
        note_absences(spread, member, amounts);
    spread->member_count++;
}

bool spread_reached(const struct spread *spread, uint32_t group)
{
    return spread->cell_of_group[group];
}

static double standard_deviation(const struct cell *cell, uint64_t count)
{
    /* Deviations from the mean's whole part are integers, so nothing cancels in floating point. */
    unsigned __int128 whole = cell->sum / count, remainder = cell->sum % count;
    unsigned __int128 deviations = cell->squares - whole * (cell->sum + remainder);
    return sqrt(((double)deviations - (double)(remainder * remainder) / (double)count) / (double)count);
}

struct statistic spread_result(const struct spread *spread, uint32_t group)
{
    struct statistic result = {.cv = NAN};
    uint64_t min_member = spread->member_count ? spread->lowest : 0, max_member = min_member;
    if (spread->member_count && spread_reached(spread, group)) {
        const struct cell *cell = &spread->cells[spread->cell_of_group[group] - 1];
        uint64_t absent = lowest_absent(spread, cell);
        result.sum = (double)cell->sum;
        result.mean = result.sum / (double)spread->member_count;
        result.stddev = standard_deviation(cell, spread->member_count);
        result.cv = result.stddev / result.mean;
        result.min = absent == NO_MEMBER ? cell->min : 0;
        result.max = cell->max;
        min_member = absent == NO_MEMBER ? cell->min_member : absent;
        max_member = cell->max_member;
    }
    result.min_rank = min_member >> 32;
    result.min_thread = (uint32_t)min_member;
    result.max_rank = max_member >> 32;
    result.max_thread = (uint32_t)max_member;
    return result;
}
