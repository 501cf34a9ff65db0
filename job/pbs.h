/* PBS as a login host sees it. What has to be known of PBS itself is in rankprof-pbs, which this runs. */
#pragma once

#include "job/scheduler.h"

#define PBS_ADAPTER BINDIR "/rankprof-pbs"

extern const struct scheduler pbs_scheduler;

bool pbs_is_configured(void);

/* For a state as `rankprof-pbs nodes` prints it. */
bool pbs_node_takes_jobs(const char *state);
