/* Whether the rank is being measured just now. Safe in the signal handler. */
#pragma once

#include "collector/arena.h"

static inline bool steering_is_open(void)
{
    return !LOAD(&arena.header->steering);
}
