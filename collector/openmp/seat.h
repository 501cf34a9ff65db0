/* The books of one thread in one team. Safe in the signal handler.
 *
 * Passing a cache line between cores costs more than all else here. So a seat is one line, and holds small
 * amounts back for the opener, which alone then touches the raw file in a short region. */
#pragma once

#include "collector/openmp/lap.h"
#include "collector/probe.h"

#define CACHE_LINE 64

/* The columns of seat_metrics. */
enum omp_column {
    OMP_WORK,
    OMP_BARRIER_WAIT,
    OMP_IMBALANCE,
    OMP_LOCK_WAIT,
    OMP_THREADS,
    OMP_INSTANCES,
    OMP_ELAPSED,
    OMP_PARALLEL
};
extern struct form seat_metrics;

struct seat {
    alignas(CACHE_LINE) struct lap lap;
    uint64_t *amounts;
    struct team *team;
    uint64_t since;      /* when it last began to work */
    uint64_t work, wait; /* since the last barrier */
    uint32_t held[OMP_IMBALANCE + 1];
    bool is_new; /* it has yet to count in OMP_THREADS */
    bool is_at_lock;
    uint8_t generation;
    uint8_t phase : 2;
    uint8_t hidden_teams : 6; /* of one thread, opened past us; their barriers are not this team's */
};
static_assert(sizeof(struct seat) == CACHE_LINE);

/* Changes at a fork, after which the amounts of the seats that are taken are still the parent's. */
extern uint8_t seat_generation;

static inline bool seat_is_ours(const struct seat *seat)
{
    return seat->generation == seat_generation;
}

/* The thread has been waiting since the region was `opened`. */
void seat_take(struct seat *seat, struct team *team, uint64_t *amounts, uint64_t opened);

void seat_add(const struct seat *seat, enum omp_column column, uint64_t amount);

/* Counts the stretch that ends now. */
void seat_turn(struct seat *seat, uint64_t now, enum lap_kind next);

void seat_stop_work(struct seat *seat);
void seat_resume_work(struct seat *seat);

/* After a barrier, before which the busiest thread had worked for `longest`. */
void seat_end_phase(struct seat *seat, uint64_t longest);

/* Moves a wait that has just ended from work to lock waiting.  */
void seat_count_lock_wait(struct seat *seat, uint64_t time);

/* Any thread can call these: to write what is held back, and with it what has passed of the present stretch.
 */
void seat_settle(struct seat *seat);
void seat_catch_up(struct seat *seat, uint64_t now);
