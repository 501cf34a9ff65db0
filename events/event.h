/* From an event's name to what the kernel takes. */
#pragma once

#include <stddef.h>

#include "common/error.h"
#include "common/event_code.h"

/* A weighted sum of the kernel's events; most have one term. */
struct event {
    size_t term_count;
    struct event_term {
        struct event_code code;
        int weight;
    } terms[EVENT_TERMS_MAX];
};

/* Hears of each event that has a name here. */
typedef void event_visitor(void *context, const char *name, const char *description);

/* Tries perf's spellings and then PAPI's. An error does not repeat the name, so that equal ones can be told
 * together. */
int event_find(const char *name, struct event *event, struct error *error);
