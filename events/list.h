/* What `rankprof events` prints. Each event is started to see whether it does. */
#pragma once

#include <stdio.h>

/* perf's generic events and PAPI's presets, and with `all` the native events too. */
void list_events(bool all, FILE *out);

/* One event, with what it is made of. Returns whether it can be counted. */
bool list_one(const char *name, FILE *out);
