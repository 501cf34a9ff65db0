/* Has rankprof-events plan a profile's events for this node. Call it as the job's user. */
#pragma once

#include "common/spec.h"

/* The values for ENV_EVENTS and ENV_COUNTERS, to free; nullptr when memory runs out. When planning fails, the
 * plan is a note that says so, and the rest of the profile goes on. */
char *event_plan_for_sampling(const struct spec *spec);
char *event_plan_for_counting(const struct spec *spec);
