#pragma once

#include "database/profile.h"

/* Sorts values as profile.h says, and adds up those of one metric, thread and point. Returns how many
 * remain. */
size_t values_sort(struct profile_value *values, size_t count);

/* Sorts entries as profile.h says. */
void entries_sort(struct profile_entry *entries, size_t count);
