/* Sets of nodes as users write them: names as in Slurm's host lists ("n[01-03,07]", "r[1-2]n5"), and
 * places in the step, written as ranks are ("0", "0-15/4"), joined by commas. Slurm's own parser is
 * not to be had under PBS. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define NODESET_MEMBER_SIZE 1024

/* Checks one member of a set. */
int nodeset_check_member(const char *member, struct error *error);

/* "" holds every node. A name matches in any letter case, and with or without its domain. */
bool nodeset_contains(const char *set, const char *name, uint32_t index);
