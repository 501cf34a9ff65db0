/* Holds an event to a number of samples a second, whatever its period. Safe in the signal handler. */
#pragma once

#include "collector/sys.h"

#define PACE_WINDOW (NS_PER_SECOND / 10)
#define PACE_LEAST_BURST 4

struct pace {
    uint64_t stretched;              /* the period in place of what was asked, or 0 */
    uint64_t began, samples, events; /* of the window */
};

/* After `samples` that stood for `events`. `asked` is the period, or 0 for a frequency. Returns whether
 * `stretched` has changed.
 *
 * It aims at half the limit, which leaves the other half for the burst that it takes to see a change. */
static inline bool pace_follow(struct pace *pace, uint64_t now, uint64_t samples, uint64_t events,
                               uint64_t asked, uint32_t max_rate)
{
    pace->samples += samples;
    pace->events += events;
    uint64_t elapsed = excess(now, pace->began) + 1;
    uint64_t burst = MAX(max_rate * PACE_WINDOW / NS_PER_SECOND / 2, PACE_LEAST_BURST);
    double allowed = (double)elapsed * max_rate / NS_PER_SECOND;
    bool is_too_fast = pace->samples >= burst && (double)pace->samples > allowed;
    if (!is_too_fast && (elapsed < PACE_WINDOW || (double)pace->samples > allowed))
        return false;

    uint64_t fitting = (uint64_t)MIN(2 * (double)pace->events / allowed, 0x1p60) + 1,
             before = pace->stretched;
    if (is_too_fast)
        pace->stretched = MAX(fitting, 2 * (before ?: asked));
    else if (before && fitting <= MAX(asked, 1))
        pace->stretched = 0;
    else if (fitting < before / 2)
        pace->stretched = fitting;
    *pace = (struct pace){.stretched = pace->stretched, .began = now};
    return pace->stretched != before;
}
