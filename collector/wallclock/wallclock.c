/* Measures time off the CPU by call path, without ever waking a thread: the wrappers time the calls that can
 * block, and samples settle what lies between them. The fold adds the CPU time to make wall_time. */
#include "collector/wallclock/account.h"
#include "collector/wallclock/lives.h"

PROBE(wallclock) = {
    .begin_thread = account_begin,
    .end_thread = account_end,
    .end_process = lives_end_process,
    .sampled = account_sampled,
};
