/* What the wallclock probe leaves in the raw file, for the fold to complete. */
#pragma once

#include "common/raw.h"

/* By call path. */
enum wait_column {
    WAIT_BLOCKED,
    WAIT_PREEMPTED,
    WAIT_COUNT,
    WAIT_UNFINISHED, /* a part of WAIT_BLOCKED */
    WAIT_IDLE,       /* the fold moves time here from WAIT_BLOCKED */
    WAIT_IS_OPEN,    /* the thread is in this call now */
    WAIT_STARTS,     /* a thread began with this function; at <blocked>, a process began */
    WAIT_REAPS,      /* the call waits for a child process */
};
#define WAITS_FORM                                                                                           \
    {                                                                                                        \
        "",                                                                                                  \
        {                                                                                                    \
            {"blocked_time", "ns"}, {"preempted_time", "ns"}, {"blocked_count", "count"},                    \
                {"unfinished_wait_time", "ns"}, {"idle_time", "ns"}, {".is_open", "count"},                  \
                {".starts", "count"}, {".reaps", "count"}                                                    \
        }                                                                                                    \
    }

/* An entry for each slot: how far its thread's life is accounted for. */
enum life_column {
    LIFE_SEEN,   /* up to this time of day; 0 once all of it is */
    LIFE_CLOCK,  /* the thread's CPU time then */
    LIFE_PAUSED, /* how long the rank had been paused by then */
    LIFE_PID,
    LIFE_TID,
    LIFE_CALL,     /* a link to the amounts that have WAIT_IS_OPEN */
    LIFE_UNPLACED, /* and one to those of <blocked> */
    LIFE_IN_EXEC,  /* it may live on as a program that is not measured, so silence tells nothing */
};
#define LIVES_FORM                                                                                           \
    {                                                                                                        \
        "wallclock_lives",                                                                                   \
        {                                                                                                    \
            {".seen", "ns"}, {".clock", "ns"}, {".paused", "ns"}, {".pid", "count"}, {".tid", "count"},      \
                {".call", "count"}, {".unplaced", "count"}                                                   \
        }                                                                                                    \
    }

/* When the rank's processes and launchers last saw a child fail, which tells when others were killed. */
#define FAILURES_KEPT 16
#define FAILURES_FORM                                                                                        \
    {                                                                                                        \
        "wallclock_failures",                                                                                \
        {{".seen", "ns"}}                                                                                    \
    }

/* Each sample settles the account, so outside calls a longer silence than this was spent off the CPU. */
static inline uint64_t silence_of_running(uint64_t period)
{
    return 2 * period + 100'000'000;
}
