/* Memory for teams. A thread keeps those that it has used, one for each depth of nesting. */
#pragma once

#include "collector/openmp/team.h"

/* nullptr when there is no more. */
struct team *team_pool_take(void);
void team_pool_return(struct team *team);

/* Leaves this thread's to other threads. */
void team_pool_release(void);
