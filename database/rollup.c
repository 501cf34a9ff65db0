#include "database/rollup.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#include "database/memory.h"

static uint32_t group_of(const struct grouping *grouping, uint32_t vertex)
{
    return grouping->group ? grouping->group[vertex] : vertex;
}

/* Numbers the vertices depth first, so that each subtree is a range. A vertex is then outermost
 * unless it lies in the range of the last outermost vertex of its group. */
static bool *find_outermost(const struct grouping *grouping)
{
    size_t count = grouping->vertex_count;
    uint32_t *size = NEW(uint32_t, count), *next = NEW(uint32_t, count), *at = NEW(uint32_t, count);
    uint32_t *covered_until = NEW(uint32_t, grouping->group_count), next_root = 0;
    bool *outermost = NEW(bool, count);
    for (size_t vertex = count; vertex-- > 0;) {
        size[vertex]++;
        if (grouping->parent[vertex] != PROFILE_NONE)
            size[grouping->parent[vertex]] += size[vertex];
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        uint32_t *place =
            grouping->parent[vertex] == PROFILE_NONE ? &next_root : &next[grouping->parent[vertex]];
        at[*place] = vertex;
        next[vertex] = *place + 1;
        *place += size[vertex];
    }
    for (size_t place = 0; place < count; place++) {
        uint32_t vertex = at[place], group = group_of(grouping, vertex);
        outermost[vertex] = group != PROFILE_NONE && place >= covered_until[group];
        if (outermost[vertex])
            covered_until[group] = place + size[vertex];
    }
    free(size);
    free(next);
    free(at);
    free(covered_until);
    return outermost;
}

struct rollup *rollup_new(const struct grouping *grouping)
{
    struct rollup *rollup = NEW(struct rollup, 1);
    *rollup = (struct rollup){
        .grouping = *grouping,
        .exclusive = NEW(uint64_t, grouping->group_count),
        .inclusive = NEW(uint64_t, grouping->group_count),
        .groups = NEW(uint32_t, grouping->group_count),
        .outermost = find_outermost(grouping),
        .below = NEW(uint64_t, grouping->vertex_count),
        .listed = NEW(bool, grouping->vertex_count),
        .vertices = NEW(uint32_t, grouping->vertex_count),
    };
    return rollup;
}

void rollup_free(struct rollup *rollup)
{
    free(rollup->exclusive);
    free(rollup->inclusive);
    free(rollup->groups);
    free(rollup->outermost);
    free(rollup->below);
    free(rollup->listed);
    free(rollup->vertices);
    free(rollup);
}

static void list_with_ancestors(struct rollup *rollup, uint32_t vertex)
{
    size_t first = rollup->vertex_count, end = first;
    for (; vertex != PROFILE_NONE && !rollup->listed[vertex]; vertex = rollup->grouping.parent[vertex]) {
        rollup->listed[vertex] = true;
        rollup->vertices[end++] = vertex;
    }
    rollup->vertex_count = end;
    while (first + 1 < end) {
        uint32_t inner = rollup->vertices[first];
        rollup->vertices[first++] = rollup->vertices[--end];
        rollup->vertices[end] = inner;
    }
}

void rollup_add(struct rollup *rollup, const struct profile_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = rollup->grouping.vertex_of_point[values[i].point];
        if (vertex == PROFILE_NONE)
            continue;
        uint32_t group = group_of(&rollup->grouping, vertex);
        if (group != PROFILE_NONE)
            rollup->exclusive[group] += values[i].amount;
        rollup->below[vertex] += values[i].amount;
        if (!rollup->listed[vertex])
            list_with_ancestors(rollup, vertex);
    }
}

void rollup_finish(struct rollup *rollup)
{
    while (rollup->vertex_count) {
        uint32_t vertex = rollup->vertices[--rollup->vertex_count], parent = rollup->grouping.parent[vertex];
        uint64_t amount = rollup->below[vertex];
        rollup->below[vertex] = 0;
        rollup->listed[vertex] = false;
        if (parent != PROFILE_NONE)
            rollup->below[parent] += amount;
        if (rollup->outermost[vertex] && amount) {
            uint32_t group = group_of(&rollup->grouping, vertex);
            if (!rollup->inclusive[group])
                rollup->groups[rollup->group_count++] = group;
            /* Saturating, so that even a file made to overflow cannot list a group twice. */
            if (ckd_add(&rollup->inclusive[group], rollup->inclusive[group], amount))
                rollup->inclusive[group] = UINT64_MAX;
        }
    }
}

void rollup_clear(struct rollup *rollup)
{
    for (size_t i = 0; i < rollup->group_count; i++)
        rollup->exclusive[rollup->groups[i]] = rollup->inclusive[rollup->groups[i]] = 0;
    rollup->group_count = 0;
}

struct grouping grouping_of_contexts(const struct profile *profile, bool by_function)
{
    uint32_t *parent = NEW(uint32_t, profile->context_count), *context = NEW(uint32_t, profile->point_count);
    uint32_t *function = by_function ? NEW(uint32_t, profile->context_count) : nullptr;
    for (size_t i = 0; i < profile->context_count; i++) {
        parent[i] = profile->contexts[i].parent;
        if (function)
            function[i] = profile->contexts[i].function;
    }
    for (size_t i = 0; i < profile->point_count; i++)
        context[i] = profile->points[i].context;
    return (struct grouping){
        .vertex_count = profile->context_count,
        .group_count = by_function ? profile->function_count : profile->context_count,
        .parent = parent,
        .group = function,
        .vertex_of_point = context,
    };
}

void grouping_free(struct grouping *grouping)
{
    free((void *)grouping->parent);
    free((void *)grouping->group);
    free((void *)grouping->vertex_of_point);
}

struct spreads spreads_new(const struct rollup *rollup)
{
    return (struct spreads){spread_new(rollup->grouping.group_count),
                            spread_new(rollup->grouping.group_count)};
}

void spreads_add(struct spreads spreads, const struct rollup *rollup, uint32_t rank, uint32_t thread)
{
    spread_add(spreads.exclusive, rank, thread, rollup->exclusive, rollup->groups, rollup->group_count);
    spread_add(spreads.inclusive, rank, thread, rollup->inclusive, rollup->groups, rollup->group_count);
}

struct tally spreads_result(struct spreads spreads, uint32_t group)
{
    return (struct tally){spread_result(spreads.exclusive, group), spread_result(spreads.inclusive, group)};
}

void spreads_free(struct spreads spreads)
{
    spread_free(spreads.exclusive);
    spread_free(spreads.inclusive);
}
