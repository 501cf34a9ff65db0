/* Reading less than a whole profile, and reading what profile.h does not show. */
#pragma once

#include "database/check.h"

#define LOAD_ALL (TABLE_BIT(MODEL_TABLE_COUNT) - 1)
/* Enough to read details. */
#define LOAD_TREE                                                                                            \
    (TABLE_BIT(TABLE_METRICS) | TABLE_BIT(TABLE_QUANTITIES) | TABLE_BIT(TABLE_SUBJECTS) |                    \
     TABLE_BIT(TABLE_MODULES) | TABLE_BIT(TABLE_LOCATIONS) | TABLE_BIT(TABLE_POINTS))

/* As profile_open, but tables that have no bit in `tables` stay empty. Steps, ranks and lost ranks
 * go together. */
struct profile *profile_load(const char *path, unsigned tables, struct error *error);

/* As profile_read_rank, for a copy of one of the file's ranks. */
int profile_read_details(struct profile *profile, const struct profile_rank *rank, unsigned wanted,
                         struct profile_details *details, struct error *error);

/* Fails for a file with tables or columns that a copy would lack. */
int profile_check_rewritable(const struct profile *profile, struct error *error);

/* Parts have no ready-made statistics. */
bool profile_has_ready(const struct profile *profile);

/* Returns rows to free(), or nullptr. */
struct ready_row *profile_read_ready(struct profile *profile, enum ready_kind kind, uint32_t step,
                                     uint32_t metric, size_t *count, struct error *error);
