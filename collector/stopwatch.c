/* Runs in the signal handler. */
#include "collector/stopwatch.h"

#include <fcntl.h>

/* Enough for the first scale to be right within about 0.2%. */
#define FIRST_BASELINE_NS 20000

struct stopwatch stopwatch = {.scale = UINT64_C(1) << 32, .baseline = UINT64_MAX};

static struct reading {
    uint64_t ticks, time;
} origin;

/* The closest of a few, since the thread can be preempted between the two. */
static struct reading read_both(void)
{
    struct reading best = {};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = arch_ticks(), time = sys_steady_time(), gap = arch_ticks() - before;
        if (gap < least) {
            least = gap;
            best = (struct reading){before + gap / 2, time};
        }
    }
    return best;
}

static void calibrate(void)
{
    struct reading now = read_both();
    uint64_t ticks = excess(now.ticks, origin.ticks);
    if (!ticks)
        return;
    STORE(&stopwatch.scale, ratio(now.time - origin.time, ticks));
    STORE(&stopwatch.baseline, ticks);
}

void stopwatch_refine(void)
{
    if (stopwatch.counts_ticks && excess(arch_ticks(), origin.ticks) / 2 > stopwatch.baseline)
        calibrate();
}

/* The kernel drops a counter from this list when it finds it unsteady, or unequal among processors. */
static bool kernel_trusts_counter(void)
{
    static const char name[] = " " ARCH_CLOCK_SOURCE " ";
    char list[256] = " ";
    long fd = SYS(openat, AT_FDCWD, "/sys/devices/system/clocksource/clocksource0/available_clocksource",
                  O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    long length = SYS(read, fd, list + 1, sizeof list - sizeof name);
    SYS(close, fd);
    for (long i = 0; i < length; i++)
        if (memcmp(list + i, name, sizeof name - 1) == 0)
            return true;
    return false;
}

void stopwatch_init(void)
{
    if (!kernel_trusts_counter())
        return;
    origin = read_both();
    while (sys_steady_time() - origin.time < FIRST_BASELINE_NS) {
    }
    calibrate();
    stopwatch.counts_ticks = true;
}
