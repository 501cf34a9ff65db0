/* What a perf event has counted, and what it would have with a counter to itself. */
#pragma once

#include <stdint.h>

/* As the kernel writes it in a sample. Times are nanoseconds of the thread's running. */
struct reading {
    uint64_t count;
    uint64_t enabled, running; /* it waits for a counter in between, when they are multiplexed */
};

/* Nothing goes below 0: a mapped page can be older than a sample. */
static inline struct reading reading_since(struct reading now, struct reading before)
{
    return (struct reading){now.count > before.count ? now.count - before.count : 0,
                            now.enabled > before.enabled ? now.enabled - before.enabled : 0,
                            now.running > before.running ? now.running - before.running : 0};
}

/* Its share of `time` without a counter. */
static inline uint64_t reading_waiting(struct reading reading, uint64_t time)
{
    if (reading.running >= reading.enabled)
        return 0;
    return (uint64_t)((unsigned __int128)time * (reading.enabled - reading.running) / reading.enabled);
}

static inline uint64_t reading_scaled(struct reading reading)
{
    if (reading.running >= reading.enabled || !reading.running)
        return reading.count;
    return (uint64_t)((unsigned __int128)reading.count * reading.enabled / reading.running);
}
