/* Writes a profile: first the details, rank by rank in any order, then the model. The file gets its
 * name only when it is whole and synced. It is private, unless it replaces one whose permissions
 * it can take over. */
#pragma once

#include "database/profile.h"

struct writer *writer_begin(const char *path, struct error *error);

/* Asks for ready-made statistics. The profile's steps, metrics, functions, contexts and points must be
 * final, and each of its ranks must then be added once. */
void writer_add_statistics(struct writer *writer, const struct profile *profile);

/* Sets rank->rows. The details are sorted as profile.h says. */
int writer_add_rank(struct writer *writer, struct profile_rank *rank, const struct profile_details *details,
                    struct error *error);

/* With statistics, once all ranks are added: for each point, the greatest share of any step's metric
 * that is exclusive to it. */
const double *writer_point_shares(const struct writer *writer);

/* Both free the writer. nullptr text is written as "". */
int writer_commit(struct writer *writer, const struct profile *profile, struct error *error);
void writer_abandon(struct writer *writer);
