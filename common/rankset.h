/* Sets of ranks as users write them: "3", "0-3,7", "0-1023/64" (every 64th). A set stays text, so
 * that it costs no memory however many ranks it names and can travel in the environment. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define RANK_MAX INT32_MAX

int rankset_check(const char *set, struct error *error);

/* nullptr and "" hold every rank. A malformed set holds nothing from its fault onwards. */
bool rankset_contains(const char *set, uint32_t rank);

/* Writes ascending ranks as a set, ending in "..." when they do not fit. size is at least 4. */
void rankset_format(char *text, size_t size, const uint32_t *ranks, size_t count);
