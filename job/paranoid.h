/* Lowers kernel.perf_event_paranoid for a job that has the node to itself. Root calls these. */
#pragma once

#include "common/error.h"

int paranoid_open(const char *id, struct error *error);

/* Puts the old value back, unless it was lowered for the job `spared` (which may be nullptr). */
int paranoid_restore(const char *spared, struct error *error);
