/* A stretch of time that is under way, and its kind. Any thread can take what has passed of it, also in the
 * signal handler, so little is lost when the process is killed, and nothing counts twice. */
#pragma once

#include "collector/steering.h"
#include "collector/stopwatch.h"

enum lap_kind { LAP_IDLE, LAP_WORKING, LAP_WAITING };

/* The stopwatch's reading gives up its lowest bits. */
#define LAP_KIND UINT64_C(3)
#define LAP_PAUSED UINT64_C(4)
#define LAP_TICKS (~UINT64_C(7))

struct lap {
    uint64_t mark;
};

struct stretch {
    enum lap_kind kind;
    uint64_t time; /* nanoseconds */
};

static inline uint64_t lap_mark(uint64_t now, enum lap_kind kind)
{
    return (now & LAP_TICKS) | (steering_is_open() ? 0 : LAP_PAUSED) | kind;
}

static inline struct stretch lap_between(uint64_t from, uint64_t to)
{
    bool counts = from & LAP_KIND && !((from | to) & LAP_PAUSED);
    return (struct stretch){from & LAP_KIND,
                            counts ? stopwatch_between(from & LAP_TICKS, to & LAP_TICKS) : 0};
}

/* For a lap that is idle. */
static inline void lap_begin(struct lap *lap, uint64_t now, enum lap_kind kind)
{
    STORE(&lap->mark, lap_mark(now, kind));
}

/* Ends the stretch, and begins another. */
static inline struct stretch lap_turn(struct lap *lap, uint64_t now, enum lap_kind kind)
{
    uint64_t mark = lap_mark(now, kind);
    return lap_between(EXCHANGE(&lap->mark, mark), mark);
}

/* Takes what has passed, and lets the stretch go on. */
static inline struct stretch lap_split(struct lap *lap, uint64_t now)
{
    uint64_t seen = LOAD(&lap->mark), mark = lap_mark(now, seen & LAP_KIND);
    bool is_taken = seen & LAP_KIND && mark > seen && REPLACE(&lap->mark, &seen, mark);
    return is_taken ? lap_between(seen, mark) : (struct stretch){};
}
