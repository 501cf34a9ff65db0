/* Exact statistics of each group's amounts over the members of a population, which may arrive in any
 * order. Memory grows with the groups that are reached, and not with the members. */
#pragma once

#include "database/tally.h"

struct spread *spread_new(size_t group_count);
void spread_free(struct spread *spread);

/* Adds a member. `amounts` has an entry for every group, and `groups` lists at least those that
 * are not 0, each once. */
void spread_add(struct spread *spread, uint32_t rank, uint32_t thread, const uint64_t *amounts,
                const uint32_t *groups, size_t count);

bool spread_reached(const struct spread *spread, uint32_t group);
struct statistic spread_result(const struct spread *spread, uint32_t group);
