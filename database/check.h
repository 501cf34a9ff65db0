/* Checks what was read, so that no file can lead its readers out of bounds. Errors do not name the
 * file. `loaded` has a bit for each table of the profile that was read. */
#pragma once

#include "database/schema.h"

#define TABLE_BIT(id) (1U << (id))

int check_rows(const struct profile *profile, unsigned loaded, enum table_id id, const void *rows,
               size_t count, struct error *error);
int check_profile(const struct profile *profile, unsigned loaded, struct error *error);
