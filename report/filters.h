/* Matches what users type after --node, --module and --function. */
#pragma once

#include "database/profile.h"

/* `list` holds names, globs and ranges such as "n[01-04,07]", between commas. A short name matches a host's
 * full one. */
bool filter_matches_host(const char *list, const char *host);

/* By its name, with or without ".so" and what follows, or by its path. */
bool filter_matches_module(const char *glob, const struct profile_module *module);

/* The parameters, the template arguments and the namespace or module may be left out, and so may the P of
 * PMPI_. */
bool filter_matches_function(const char *glob, const char *name, bool any_case);
