/* Watches the grouped files that were used last, so that a heavy one gets an entry of its own however late it
 * comes, with what it did before. Whatever races there are, the rank's totals stay right. */
#pragma once

#include "collector/io/files.h"

/* Notes a change that was added to the file's group. Returns whether the file has just become heavy. */
bool heavy_add(const struct file *file, const uint64_t change[FILE_COLUMNS]);

/* Moves what was noted of the file with this hash from its group to `amounts`. */
void heavy_move(uint64_t hash, uint64_t *amounts);
