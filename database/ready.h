/* Computes the ready-made statistics while ranks are written, and writes those of a step, freeing
 * their memory, as soon as its last rank has passed. */
#pragma once

#include "database/table_writer.h"

struct ready *ready_begin(struct sink *sink, const struct profile *profile);
void ready_add_rank(struct ready *ready, const struct profile_rank *rank,
                    const struct profile_details *details);

/* For each point, the greatest share of a finished step's metric that is exclusive to it. */
const double *ready_point_shares(const struct ready *ready);

void ready_end(struct ready *ready);
