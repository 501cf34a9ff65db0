/* One thread's count of one of the kernel's events, read with no descriptor. Safe in the signal handler. */
#pragma once

#include <sys/resource.h>

#include "collector/events/mapped_event.h"
#include "common/event_code.h"

struct gauge {
    enum {
        GAUGE_CLOSED,
        GAUGE_USAGE, /* a member of struct rusage */
        GAUGE_PAGE,  /* the mapped page, with the processor's counter if it may be read */
        GAUGE_RING,  /* each event writes a bare header, so the ring's head counts them */
    } method;
    struct mapped_event event;
    struct reading last;
};

/* Returns 0 or a negated errno. */
long gauge_open(struct gauge *gauge, const struct event_code *code);
void gauge_close(struct gauge *gauge);

/* Whether it takes mapped_events_refresh to be up to date. */
bool gauge_lags(const struct gauge *gauge);

/* `usage` is that of the gauge's thread just now. It can fail only if that is another thread. */
bool gauge_read(const struct gauge *gauge, const struct event_code *code, const struct rusage *usage,
                bool is_own, struct reading *now);

/* Adds what was counted since the last call to *sum, unless that is nullptr. */
void gauge_advance(struct gauge *gauge, struct reading now, struct reading *sum);
