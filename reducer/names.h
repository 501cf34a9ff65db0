/* Names a builder's locations, reading each distinct binary once. */
#pragma once

#include "database/builder.h"
#include "reducer/reducer.h"

enum name_scope {
    NAME_NODE_LOCAL, /* binaries that other nodes may not see */
    NAME_UNNAMED,
    NAME_ALL,
};

/* Afterwards every location has a site. None is left knowing less than it did. */
void names_resolve(struct builder *builder, enum name_scope scope, const struct reducer_options *options);

/* Sums up in each module what its locations and functions say. */
void names_describe_modules(struct profile *profile);
