/* The analyses' part of a made-up profile. */
#pragma once

#include "database/builder.h"

/* How many values made_up_measure adds to a rank's, at most. */
#define MADE_UP_VALUES 32

/* `text` is part of the names of a file, an event and a region. */
void made_up_declare(struct builder *builder, const char *text);

/* Each rank writes a file of its own, and sends 1 KiB to the next rank and 1 MiB to the one half way round.
 */
void made_up_measure(const struct profile *profile, struct profile_rank *rank,
                     struct profile_details *details);
