/* Integers only: the program may trap on inexact floating-point results, or test for them. */
#include "collector/memory/sampler.h"

/* The mean gap starts small and doubles as the process takes samples, so that small heaps are seen too. */
#define FIRST_GAP 1024
#define DOUBLINGS 5
#define SAMPLES_PER_DOUBLING 1024

#define FRACTION_BITS 24
#define ONE (UINT64_C(1) << FRACTION_BITS)

THREAD_LOCAL struct sampler sampler;

static unsigned samples;

/* SplitMix64. */
static uint64_t draw(void)
{
    uint64_t bits = sampler.random += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* With mean ONE, by von Neumann's method: a falling run from x has odd length with probability exp(-x). */
static uint64_t draw_exponential(void)
{
    for (uint64_t whole = 0;; whole += ONE) {
        uint64_t first = draw();
        bool is_odd = true;
        for (uint64_t last = first, next; (next = draw()) < last; last = next)
            is_odd = !is_odd;
        if (is_odd)
            return whole + (first >> (64 - FRACTION_BITS));
    }
}

/* The process has no memory, so it can begin afresh anywhere, and with another mean. */
static void place_next_point(uint64_t from)
{
    sampler.mean_gap = FIRST_GAP << MIN(LOAD(&samples) / SAMPLES_PER_DOUBLING, DOUBLINGS);
    sampler.next_point = from + (draw_exponential() * sampler.mean_gap >> FRACTION_BITS);
}

/* size / (1 - exp(-x)), where x = size / mean is below 1, by its series. */
static uint64_t bytes_stood_for(uint64_t size, uint64_t mean)
{
    uint64_t x = size * ONE >> __builtin_ctzll(mean), x2 = x * x / ONE, x4 = x2 * x2 / ONE;
    return (mean * (ONE + x / 2 + x2 / 12 - x4 / 720) + ONE / 2) / ONE;
}

struct weight sampler_weigh(size_t size)
{
    if (!sampler.mean_gap) {
        sampler.random = sys_time_of_day() ^ (uint64_t)SYS(gettid) << 40;
        sampler.random = draw();
        place_next_point(sampler.position - size);
    }
    uint64_t mean_gap = sampler.mean_gap;
    bool is_certain = size >= mean_gap;
    if (!is_certain && sampler.position <= sampler.next_point)
        return (struct weight){};
    if (LOAD(&samples) < DOUBLINGS * SAMPLES_PER_DOUBLING)
        ADD(&samples, 1);
    /* A block that chance had no say in is left out of the count, which saves a draw. */
    if (is_certain && mean_gap == FIRST_GAP << DOUBLINGS)
        sampler.next_point += size;
    else
        place_next_point(sampler.position);
    if (is_certain)
        return (struct weight){size, 1};
    uint64_t bytes = bytes_stood_for(size, mean_gap);
    /* The count is rounded at random, which keeps its mean. */
    return (struct weight){bytes, (bytes + ((draw() >> 32) * size >> 32)) / size};
}

void sampler_restart(void)
{
    sampler.mean_gap = 0;
}
