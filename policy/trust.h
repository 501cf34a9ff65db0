/* Whether a file can be believed. */
#pragma once

#include "common/error.h"

/* Fails, saying how to mend it, when anyone but root and the caller could change or replace the file:
 * by its own permissions, or by those of a folder on the way to it. */
int trust_check(const char *path, struct error *error);
