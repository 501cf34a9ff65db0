/* What a later release, or a user, has added to a file. */
#pragma once

#include "database/hdf.h"

/* Returns the path of a table or column that is not in the schema, to free(); or nullptr. */
char *additions_find(hid_t file);
