/* One thread's samples of one of the kernel's events. Safe in the signal handler; outside it, block the
 * signal.
 */
#pragma once

#include "collector/events/mapped_event.h"
#include "collector/events/pace.h"
#include "collector/events/plan.h"

/* What all threads' streams of a source have in common. */
struct stream_kind {
    const struct plan_event *event;
    const struct event_code *code;
    struct form *metric;
    uint64_t weight;
    uint64_t period, frequency; /* one is 0 */
    uint32_t max_rate;
};

struct stream {
    const struct stream_kind *kind;
    struct mapped_event event;
    uint64_t head;        /* of the ring, as last seen */
    struct reading taken; /* what is in the raw file */
    bool is_drained;      /* it was as the signal handler began */
    struct pace pace;
    uint64_t *totals; /* its entry in the ledger */
};

/* Leaves a note when it fails. */
void stream_start(struct stream *stream, struct thread *thread);

/* Records the samples that have come, and changes the period if they come too fast. */
void stream_drain(struct stream *stream, struct thread *thread, const mcontext_t *registers);

/* Samples that fall in the signal handler stand for the collector's work, and not the program's. Unless the
 * handler began with stream_drain, it must begin with stream_enter_handler. */
void stream_enter_handler(struct stream *stream);
void stream_drop_own(struct stream *stream);

void stream_note_stretched(const struct stream_kind *kind);

/* What was counted since the last sample is <unsampled>. Call mapped_events_refresh first, unless it is live.
 */
void stream_stop(struct stream *stream, struct thread *thread);
