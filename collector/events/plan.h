/* Reads a plan of common/event_plan.h from the environment, for the events and counters probes. */
#pragma once

#include "collector/ledger.h"
#include "common/event_list.h"
#include "common/event_plan.h"

struct plan {
    uint32_t max_rate;
    size_t source_count, event_count;
    struct event_code sources[PLAN_SOURCES_MAX];
    struct plan_event {
        char name[EVENT_NAME_SIZE];
        uint64_t period;
        bool by_frequency;
        size_t term_count;
        struct plan_term {
            uint32_t source;
            int32_t weight;
        } terms[EVENT_TERMS_MAX];
    } events[PLAN_EVENTS_MAX];
};

/* Puts its notes and formulas in the raw file, and leaves out the events that were encoded for another
 * processor. */
void plan_read(struct plan *plan, const char *variable);

/* Notes the event's name followed by the two texts. Safe in the signal handler. */
void plan_note(const struct plan_event *event, const char *what, const char *why);
