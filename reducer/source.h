/* The source around hot lines. A zeroed struct holds none. */
#pragma once

#include "database/intern.h"
#include "reducer/reducer.h"

struct source_lines {
    struct text_pool texts;
    struct keymap places;
    struct profile_source *lines;
    size_t count;
};

void source_add_profile(struct source_lines *sources, const struct profile *profile);

/* `point_shares` is as writer_point_shares gives it. */
void source_add_hot_lines(struct source_lines *sources, const struct profile *profile,
                          const double *point_shares, const struct reducer_options *options);

/* Hands the lines over to the profile. Their text remains that of `sources`. */
void source_settle(struct source_lines *sources, struct profile *profile);
void source_free(struct source_lines *sources);
