/* From the readings of an event's sources to its entry in the ledger. */
#pragma once

#include "collector/events/plan.h"
#include "collector/events/reading.h"

enum { TALLY_COUNT, TALLY_ENABLED_TIME, TALLY_WAITING_TIME, TALLY_COLUMNS };

/* `readings` has one for each of the plan's sources, over `time` of CPU time. All is 0 for an event of which
 * a source never had a counter: it is absent, and no count of 0. */
static inline void tally_event(const struct plan_event *event, const struct reading *readings, uint64_t time,
                               uint64_t tally[TALLY_COLUMNS])
{
    int64_t sum = 0;
    uint64_t waiting = 0;
    bool is_absent = false;
    for (const struct plan_term *term = event->terms; term < event->terms + event->term_count; term++) {
        struct reading reading = readings[term->source];
        sum += (int64_t)reading_scaled(reading) * term->weight;
        waiting = MAX(waiting, reading_waiting(reading, time));
        is_absent |= reading.enabled && !reading.running;
    }
    /* A difference of two estimates can come out below 0. */
    tally[TALLY_COUNT] = is_absent ? 0 : (uint64_t)MAX(sum, 0);
    tally[TALLY_ENABLED_TIME] = is_absent ? 0 : time;
    tally[TALLY_WAITING_TIME] = is_absent ? 0 : waiting;
}
