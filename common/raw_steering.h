/* Whether a rank is being measured, and for how long it has been. The rank's processes and `rankprof pause`
 * all change this in the mapped raw file, so it is one word, which a compare-and-swap changes and a kill
 * cannot leave half written. Safe in a signal handler.
 *
 * Below are flags. Above them is a time: while the rank is measured, how long it has been paused in all, and
 * otherwise how long it has been measured. Nothing need run when a delay or a duration ends, as the word
 * tells whoever looks next exactly when that was. An `age` counts from the rank's start. */
#pragma once

#include "common/raw_format.h"

/* The flags are the reasons of enum raw_pause, and these. */
enum {
    STEERING_TIMED = 1 << 6,        /* it has a duration */
    STEERING_BEGAN_PAUSED = 1 << 7, /* and `rankprof resume` has not been given since */
};
#define STEERING_FLAG_BITS 8
#define STEERING_TIME_MAX (UINT64_MAX >> STEERING_FLAG_BITS) /* two years */
#define STEERING_FLAGS(word) ((unsigned)(word) % (1 << STEERING_FLAG_BITS))

/* A file in the spool with the last of these that the job was given, for the ranks that start later. */
#define ORDER_FILE "order"
enum order { ORDER_NONE, ORDER_PAUSE = 'p', ORDER_RESUME = 'r' };

static inline uint64_t steering_age(const struct raw_file_header *header, uint64_t now)
{
    return now > header->start ? now - header->start : 0;
}

static inline uint64_t steering_measured_by(uint64_t word, uint64_t age)
{
    uint64_t time = word >> STEERING_FLAG_BITS;
    return word & RAW_PAUSED ? time : age > time ? age - time : 0;
}

static inline uint64_t steering_with_flags(uint64_t word, unsigned flags, uint64_t age)
{
    uint64_t time = word >> STEERING_FLAG_BITS;
    if (!(word & RAW_PAUSED) != !(flags & RAW_PAUSED))
        time = age > time ? age - time : 0;
    return time << STEERING_FLAG_BITS | flags;
}

static inline uint64_t steering_past_deadlines(const struct raw_file_steering *steering, uint64_t word,
                                               uint64_t age)
{
    if (word & RAW_PAUSED_BY_DELAY && age >= steering->delay)
        word = steering_with_flags(word, STEERING_FLAGS(word) & ~RAW_PAUSED_BY_DELAY, steering->delay);
    if (!(word & STEERING_TIMED) || word & RAW_PAUSED)
        return word;
    uint64_t limit = __atomic_load_n(&steering->limit, __ATOMIC_ACQUIRE);
    return steering_measured_by(word, age) < limit
               ? word
               : limit << STEERING_FLAG_BITS | STEERING_FLAGS(word) | RAW_PAUSED_BY_DURATION;
}

struct steering_change {
    uint64_t before, after;
};

/* With no flags to change, this only brings the word up to date. */
static inline struct steering_change steering_change(struct raw_file_steering *steering, unsigned clear,
                                                     unsigned set, uint64_t age)
{
    uint64_t found = __atomic_load_n(&steering->word, __ATOMIC_ACQUIRE);
    struct steering_change change;
    do {
        change.before = steering_past_deadlines(steering, found, age);
        change.after =
            steering_with_flags(change.before, (STEERING_FLAGS(change.before) & ~clear) | set, age);
    } while (change.after != found &&
             !__atomic_compare_exchange_n(&steering->word, &found, change.after, false, __ATOMIC_SEQ_CST,
                                          __ATOMIC_ACQUIRE));
    unsigned reasons = (change.before | change.after) & RAW_PAUSED;
    if (reasons & ~__atomic_load_n(&steering->reasons, __ATOMIC_RELAXED))
        __atomic_fetch_or(&steering->reasons, reasons, __ATOMIC_RELAXED);
    return change;
}

/* What `rankprof resume` undoes in a rank that starts after it. Its delay is still to come. */
#define STEERING_RESUMED_AT_START (RAW_PAUSED_BY_COMMAND | RAW_PAUSED_AT_START | STEERING_BEGAN_PAUSED)

static inline void steering_obey(struct raw_file_steering *steering, enum order order, uint64_t age)
{
    uint64_t word = steering_change(steering, 0, order == ORDER_PAUSE ? RAW_PAUSED_BY_COMMAND : 0, age).after;
    if (order != ORDER_RESUME)
        return;
    if (word & RAW_PAUSED_BY_DURATION)
        __atomic_store_n(&steering->limit, steering_measured_by(word, age) + steering->duration,
                         __ATOMIC_RELEASE);
    steering_change(steering, STEERING_RESUMED_AT_START | RAW_PAUSED_BY_DELAY | RAW_PAUSED_BY_DURATION, 0,
                    age);
}
