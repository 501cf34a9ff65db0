/* Carries the tables of code of one profile over into a builder. */
#pragma once

#include "database/builder.h"

/* For each table, the builder's row for each row of the profile. */
struct translation {
    const struct profile *from;
    struct builder *to;
    uint32_t *metrics, *quantities, *subjects, *modules, *locations, *points;
    uint32_t *functions, *sites; /* plus one, and 0 until they are needed */
};

/* Carries over the metrics, quantities, subjects and modules. */
void translation_begin(struct translation *translation, const struct profile *from, struct builder *to);
uint32_t translate_site(struct translation *translation, uint32_t site);

/* Carries over the locations and points. If the profile has sites, each location keeps the better of
 * its names. */
void translate_tree(struct translation *translation);
void translation_end(struct translation *translation);

/* Copies the tree and the names in use into an empty builder, in an order that depends on nothing
 * but what they hold. */
void translate_canonically(const struct profile *from, struct builder *to);
