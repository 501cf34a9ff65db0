/* Turns one raw file into a rank and its details. */
#pragma once

#include "common/raw.h"
#include "database/builder.h"

struct folded_rank {
    struct profile_rank rank; /* without its step, node and rows */
    struct profile_details details;
};

/* Adds the call paths that have values to the builder. The rank's text is the builder's. */
void fold_rank(struct folded_rank *folded, const struct raw *raw, struct builder *builder);
void folded_rank_free(struct folded_rank *folded);
