/* What a thread counts: by call path, by function and by size. */
#pragma once

#include "collector/mpi/library.h"
#include "collector/mpi/peers.h"
#include "collector/mpi/waiting.h"
#include "collector/probe.h"

/* The columns of a call path. A function has the first four. */
enum { CALLS, BYTES, TIME, WAIT_TIME, LATE_SENDER, LATE_RECEIVER, COLLECTIVE_WAIT, TINY_MESSAGES };

#define TINY_BYTES 256
/* 0, and each power of two. */
#define SIZE_CLASSES 48

/* Where one call is counted. */
struct account {
    uint64_t *path; /* nullptr while the rank is paused */
    uint64_t *total;
    size_t function;
};

struct books {
    /* The call that the thread is in: its wrapper's frame or nullptr, and the return address there. */
    const uintptr_t *frame;
    uintptr_t caller;
    struct account account;
    uint64_t start, credited; /* stopwatch ticks, and the nanoseconds that the account has already */
    volatile enum timing { NOT_TIMED, BY_STOPWATCH, BY_SAMPLES } timing;

    uint64_t polls, round_start; /* see call.h */
    bool polls_densely;
    struct repeat {
        uintptr_t key; /* see repeats.h; 0 when there is none in this round */
        size_t length;
        void *target;
        struct account account;
        struct trail_word trail[64];
    } repeats[REPEATED_COUNT];

    void *scratch;
    size_t scratch_size;
    struct peers peers;
    uint64_t *totals[FUNCTION_COUNT];
    struct experience experience;
    uint64_t *sizes[FUNCTION_COUNT][SIZE_CLASSES];
};

extern THREAD_LOCAL struct books *own_books __attribute__((visibility("hidden")));
extern struct form path_form __attribute__((visibility("hidden")));

/* nullptr when there is no memory. */
struct books *books_open(void);
void books_close(struct books *books);

/* These are called once for each entry. */
uint64_t *books_find_total(struct books *books, unsigned function);
uint64_t *books_find_size(struct books *books, unsigned function, unsigned class);

/* Memory that lasts until it is next asked for, or nullptr. */
void *books_grow_scratch(struct books *books, size_t size);
static inline void *books_scratch(struct books *books, size_t size)
{
    return size <= books->scratch_size ? books->scratch : books_grow_scratch(books, size);
}

/* For amounts that the thread which completes a request adds to as well. */
static inline void add_shared(uint64_t *place, uint64_t amount)
{
    if (mpi.is_threaded)
        ADD(place, amount);
    else
        *place += amount;
}

/* The account may be of an earlier call, and of another thread. */
INLINE void books_add_data(struct books *books, const struct account *account, uint64_t bytes,
                           bool is_message)
{
    if (!account->path)
        return;
    add_shared(&account->path[BYTES], bytes);
    add_shared(&account->total[BYTES], bytes);
    if (is_message && bytes <= TINY_BYTES)
        add_shared(&account->path[TINY_MESSAGES], 1);
    unsigned class = bytes < 2 ? bytes : MIN(65 - __builtin_clzll(bytes - 1), SIZE_CLASSES - 1);
    uint64_t *size =
        books->sizes[account->function][class] ?: books_find_size(books, account->function, class);
    size[0]++;
    size[1] += bytes;
}

/* Finds how much of the current call's `time` was waiting, and adds that to the column `cause`. `peer` is the
 * one rank that it can have waited for, or nullptr. */
void books_judge(struct books *books, unsigned cause, uint64_t *peer, uint64_t work, uint64_t time);
