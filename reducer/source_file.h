/* Finds and reads the source file that a binary was built from, and no later version of it. */
#pragma once

#include "reducer/reducer.h"

/* Longer lines are cut. */
#define SOURCE_LINE_LIMIT 400

struct source_file {
    char **lines;
    size_t count;
};

/* `path` is a file of the profile's sites. Returns 1 if it was found, 0 if there is no such file, and
 * -1 if all that were found were refused. */
int source_file_find(struct source_file *file, const struct profile *profile, const char *path,
                     const struct reducer_options *options, struct error *refusal);
void source_file_free(struct source_file *file);
