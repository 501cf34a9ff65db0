#pragma once

#include "database/profile.h"
#include "report/pool.h"

/* Removes source text, folders, arguments and user names from a profile in memory; its file is untouched.
 * Names of functions, files, modules and hosts stay. The pool must outlive the profile's use. */
void redact(struct pool *pool, struct profile *profile);
