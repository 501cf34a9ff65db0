/* Finds the binary that ran and its debug file. A file of another build is never opened for a lookup. */
#pragma once

#include "reducer/lookup.h"
#include "reducer/reducer.h"

/* Lists the ELF files in and below the options' search folders. */
struct finder *finder_new(const struct reducer_options *options);
void finder_free(struct finder *finder);

/* Opens lookup->binary and lookup->debug if it can, and else says why in the module's problem. Several
 * threads may call it at once, unless the options ask for debuginfod. */
void finder_open_files(const struct finder *finder, struct lookup *lookup);
