/* A stretch of time that is under way, and its kind. Any thread can take what has passed of it, also in the
 * signal handler, so little is lost when the process is killed, and nothing counts twice. */
#pragma once

#include "collector/steering.h"

enum lap_kind { LAP_IDLE, LAP_WORKING, LAP_WAITING };

/* The bits that an instant gives up for it. */
#define LAP_KIND UINT64_C(3)

struct lap {
    uint64_t mark;
};

struct stretch {
    enum lap_kind kind;
    uint64_t time;
};

/* In nanoseconds. It is not the stopwatch, since a stretch can outlast a pause. */
static inline uint64_t lap_now(void)
{
    return steering_measured_time() & ~LAP_KIND;
}

static inline struct stretch lap_until(uint64_t mark, uint64_t now)
{
    return (struct stretch){mark & LAP_KIND, mark & LAP_KIND ? excess(now, mark & ~LAP_KIND) : 0};
}

/* For a lap that is idle. */
static inline void lap_begin(struct lap *lap, uint64_t now, enum lap_kind kind)
{
    STORE(&lap->mark, now | kind);
}

/* Ends the stretch, and begins another. */
static inline struct stretch lap_turn(struct lap *lap, uint64_t now, enum lap_kind kind)
{
    return lap_until(EXCHANGE(&lap->mark, now | kind), now);
}

/* Takes what has passed, and lets the stretch go on. */
static inline struct stretch lap_split(struct lap *lap, uint64_t now)
{
    uint64_t seen = LOAD(&lap->mark);
    bool is_taken = seen & LAP_KIND && now > seen && REPLACE(&lap->mark, &seen, now | (seen & LAP_KIND));
    return is_taken ? lap_until(seen, now) : (struct stretch){};
}
