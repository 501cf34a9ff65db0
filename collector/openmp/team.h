/* The books of a parallel region's instance. From the opening to the close, each thread of the team is
 * working, waiting for the others or waiting for a lock. */
#pragma once

#include "collector/openmp/seat.h"

#define TEAM_SIZE_MAX 1024
/* The barriers whose longest work is in use at once: being found, being read, and being cleared. */
#define PHASES 3

/* What a thread is doing. */
struct role {
    struct seat *seat; /* or nullptr */
    bool in_runtime;   /* which may call its own entry points, and take locks of its own */
    const void *client;
    struct path_origin origin;
};

/* Never unmapped, since a worker looks at it until it joins another. */
struct team { /* NOLINT(clang-analyzer-optin.performance.Padding): each line has its own writers */
    /* All that a worker needs to begin lies in one cache line. GOMP_parallel_reductions reads the first word
     * of what it takes for the body's data. */
    void *first_word;
    void *body, *data;
    struct raw_file_node *context;
    struct role *opener;
    uint64_t instance; /* changes as it closes */
    uint64_t opened;

    alignas(CACHE_LINE) uint32_t size;

    alignas(CACHE_LINE) uint64_t longest_work[PHASES];

    alignas(CACHE_LINE) struct lap elapsed;
    uint64_t caught_up;
    uintptr_t frame;   /* of the wrapper that opened it */
    struct role outer; /* the opener's, before */
    bool is_outermost;
    bool is_taken; /* by a thread, which keeps it for its next region */
    struct team *next_spare;

    /* The opener's is the first. They lie here, as a nested team's threads end before it closes. */
    struct seat seats[TEAM_SIZE_MAX];
};

extern THREAD_LOCAL struct role role;

/* A team for a region that this thread is about to open, or nullptr if that cannot be measured. */
struct team *team_take(void);

/* `frame` is an address in the calling wrapper's frame, and `entry` the runtime's function as call paths are
 * to show it. */
void team_open(struct team *team, void *body, void *data, const void *entry, const void *frame);
void team_close(struct team *team);

/* Each thread calls these around the body, from one function, in whose frame `frame` lies. */
struct seat *team_enter(struct team *team, const void *frame);
void team_leave(struct team *team, struct seat *seat);

/* For an opener that returns to the program, which calls the body. */
void team_enter_in_place(struct team *team);

/* The seat in which this thread is running the program's code, or nullptr. */
static inline struct seat *team_working_seat(void)
{
    return role.in_runtime ? nullptr : role.seat;
}

/* Around a wait for other threads or for tasks. A barrier is one that the whole team passes. */
void team_begin_wait(struct seat *seat);
void team_end_wait(struct seat *seat, bool is_barrier);

/* Around a task, from the function in whose frame `before` lies. The second is called only if the first
 * returned true. */
bool team_begin_task(struct role *before, const void *task);
void team_end_task(const struct role *before);

/* Brings the books of this thread's teams up to date. Safe in the signal handler. */
void team_catch_up(bool at_once);

void team_begin_thread(bool is_first);
void team_end_thread(void);
