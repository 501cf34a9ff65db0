/* Chooses blocks so that their weights add up, on average, to exactly what was allocated. Points fall at
 * random among the bytes that a thread asks for, a Poisson process, so no pattern can keep step with them. A
 * block that holds a point is a sample, and so is any block as large as the mean gap between points. */
#pragma once

#include "collector/sys.h"

extern THREAD_LOCAL struct sampler {
    uint64_t position;   /* bytes so far */
    uint64_t next_point; /* a position */
    uint64_t mean_gap;   /* 0 until the thread first allocates */
    uint64_t random;
} sampler __attribute__((visibility("hidden")));

/* What a sample stands for. */
struct weight {
    uint64_t bytes, blocks;
};

/* Moves past a block, and says whether it needs weighing. */
static inline bool sampler_advance(size_t size)
{
    return (sampler.position += size) > sampler.next_point || size >= sampler.mean_gap;
}

/* Of the block just passed; zero if it is no sample after all. */
struct weight sampler_weigh(size_t size);

/* After a fork, or parent and child would choose alike. */
void sampler_restart(void);
