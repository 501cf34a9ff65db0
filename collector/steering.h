/* Whether the rank is being measured just now, for a process that is measured. Safe in the signal handler. */
#pragma once

#include "collector/arena.h"
#include "common/raw_steering.h"

/* Looks at the clock, which a delay or a duration makes necessary. */
bool steering_is_open_by_now(void) SHARED(steering_is_open_by_now);

static inline bool steering_is_open(void)
{
    uint64_t word = LOAD(&arena.header->steering.word);
    if (__builtin_expect(!(word & (RAW_PAUSED | STEERING_TIMED)), 1))
        return true;
    return !(word & RAW_PAUSED & ~RAW_PAUSED_BY_DELAY) && steering_is_open_by_now();
}

/* The nanoseconds since the rank's start for which it was not paused: a clock that all its threads and
 * processes share, and that stands still in a pause. It follows the time of day, so take differences with
 * excess(). */
uint64_t steering_measured_time(void) SHARED(steering_measured_time);

/* The state at an instant. */
struct moment {
    uint64_t word; /* 0 in a rank that was never steered; it differs after any pause */
    uint64_t age, measured;
};

/* `now` is the time of day. */
static inline struct moment steering_moment(uint64_t now)
{
    uint64_t age = steering_age(arena.header, now), word = LOAD(&arena.header->steering.word);
    if (word & (RAW_PAUSED_BY_DELAY | STEERING_TIMED))
        word = steering_change(&arena.header->steering, 0, 0, age).after;
    return (struct moment){word, age, steering_measured_by(word, age)};
}

/* As steering_moment, at a sign of life: the file then has the pauses up to it, should the rank be killed. */
struct moment steering_note_life(uint64_t now);

/* The part of `amount` that falls in pauses, if it was spread evenly between the two moments. */
uint64_t steering_paused_part(uint64_t amount, struct moment from, struct moment to);
