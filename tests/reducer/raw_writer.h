/* Makes raw files with known contents, which the collector cannot be asked for. */
#pragma once

#include "common/raw.h"

/* Exits when it fails. raw_read gives the same values back, though not in the same order. */
void raw_write(const struct raw *raw, const char *path);
