/* As BURN, but it reads the clock only a few dozen times. Each reading lets a busy kernel switch threads
 * between two ticks, which leaves too few samples for a finding. */
#pragma once

#include "tests/collector/burn.h"

#define SPIN(milliseconds)                                                                                   \
    for (double until = thread_milliseconds() + (milliseconds), left;                                        \
         (left = until - thread_milliseconds()) > 0;)                                                        \
        for (unsigned long turns = (unsigned long)(left * 100000) + 50000 + __LINE__; turns; turns--)        \
    __asm__ volatile("")
