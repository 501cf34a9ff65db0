/* Completes what the wallclock probe measured. These do nothing for a rank that it was not in. */
#pragma once

#include "database/builder.h"
#include "reducer/witnesses.h"

/* Before fold_rank: adds the waits that had not ended when the rank was killed or read, which may put its end
 * later, and sets idle time apart. */
void fold_waits(struct raw *raw, struct witnesses *witnesses);

/* Appends the values of wall_time, made from those that details has. */
void fold_wall_time(struct profile_details *details, const struct raw *raw, struct builder *builder);
