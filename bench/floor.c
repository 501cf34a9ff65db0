/* The least that sampling can cost: preloaded, it starts the collector's own timers in the first thread,
 * with a handler that does nothing. */
#include <stdlib.h>
#include <unistd.h>

#include "collector/arena.h"
#include "collector/signals.h"
#include "collector/timers.h"

struct process process;
struct arena arena;

int signals_current(void)
{
    return SIGURG;
}

static void do_nothing(int)
{
}

__attribute__((constructor)) static void start(void)
{
    static struct raw_file_header header;
    static struct thread thread = {.slot = &header.first_slot};
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    const char *rate = getenv(ENV_RATE);
    arena.header = &header;
    process.tick = sys_nanoseconds(tick);
    process.period = NS_PER_SECOND / ((rate ? strtoul(rate, nullptr, 10) : 0) ?: RATE_DEFAULT);
    sys_page_size = (uintptr_t)getpagesize();
    thread.tid = (int)SYS(gettid);
    signal(SIGURG, do_nothing);
    timers_start(&thread);
    timers_update(&thread);
}
