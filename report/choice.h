/* Looks up a name that a user typed among those on offer. */
#pragma once

#include <stddef.h>

#include "common/error.h"

/* Returns its index, in any letter case. Otherwise -1, with a message that calls it a `kind` and gives the
 * nearest name and the list. */
int choose(const char *kind, const char *typed, const char *const *names, size_t count, struct error *error);
