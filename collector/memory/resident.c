#include "collector/memory/resident.h"

#include <fcntl.h>

#include "collector/memory/heap.h"
#include "collector/memory/timeline.h"
#include "collector/meter.h"

#define READINGS_PER_BIN 4
#define LEAST_INTERVAL (NS_PER_SECOND / 100)
#define MOST_INTERVAL (NS_PER_SECOND / 4)

static struct resident {
    bool is_unseen;
    uint64_t due;
    uint64_t first_at_work;   /* when the first thread last was */
    uint64_t time, cpu_time;  /* at the last reading */
    uint64_t peak, peak_time; /* when last asked for */
} last;

/* Only a file tells the present size. 0 if it cannot be read. */
static uint64_t read_size(void)
{
    char text[64];
    long fd = SYS(openat, AT_FDCWD, "/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    long length = SYS(read, fd, text, sizeof text);
    SYS(close, fd);
    uint64_t pages = 0;
    for (long i = 0, field = 0; i < length && field < 2; i++) {
        if (text[i] == ' ') // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult): the kernel wrote it
            field++;
        else if (field == 1)
            pages = 10 * pages + (uint64_t)(text[i] - '0');
    }
    return pages * sys_page_size;
}

/* The rank's peak is raised at once, as the OOM killer will not wait for the collector to do it. */
static void note_size(uint64_t size)
{
    RAISE_TO (&arena.header->max_rss, size)
        ;
    if (last.is_unseen)
        RAISE_TO (&heap_rank[HEAP_UNSEEN], size)
            ;
}

static void take_reading(uint64_t now)
{
    uint64_t size = read_size(), cpu_time = sys_clock(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t others = heap_share_resident(size, now);
    if (!size)
        return;
    /* Nothing reads while the rank sleeps, but it has hardly run since it woke. Of the time in which it ran
     * unwatched nothing is known. */
    uint64_t since = EXCHANGE(&heap_rank[HEAP_RESIDENT_READ], now);
    bool has_slept = excess(cpu_time, last.cpu_time) < excess(now, last.time) / 2 + 4 * process.period;
    timeline_raise(LEVEL_RESIDENT, since && has_slept ? MIN(since, now) : now, now, MAX(others, size));
    note_size(size);
    last.time = now;
    last.cpu_time = cpu_time;
}

/* A reading takes the lowest free descriptor, which another thread may be about to fill by dup2, or by open
 * after a close. We would then read the program's file, and close it. Such code runs in the first thread, and
 * may well count on OpenMP's workers to open nothing. So they read only when it has been idle. */
static bool is_left_to_first_thread(uint64_t now)
{
    uint64_t patience = MIN(4 * MAX(process.period, process.tick), MOST_INTERVAL);
    uint64_t seen = LOAD(&last.first_at_work);
    if (!this_thread || this_thread->tid != process.pid)
        return MAX(now, seen) - MIN(now, seen) < patience;
    if (now - seen > patience / 16)
        STORE(&last.first_at_work, now);
    return false;
}

void resident_follow(uint64_t now)
{
    if (is_left_to_first_thread(now))
        return;
    uint64_t due = LOAD(&last.due);
    /* The clock can be set back. */
    if (now < due && due - now <= 2 * MOST_INTERVAL)
        return;
    uint64_t interval = MIN(MAX(timeline_width() / READINGS_PER_BIN, LEAST_INTERVAL), MOST_INTERVAL);
    if (REPLACE(&last.due, &due, now + interval))
        take_reading(now);
}

void resident_catch_peak(uint64_t now)
{
    uint64_t peak = (uint64_t)meter_usage(RUSAGE_THREAD).ru_maxrss * 1024;
    uint64_t before = EXCHANGE(&last.peak_time, now);
    if (peak <= LOAD(&last.peak))
        return;
    STORE(&last.peak, peak);
    note_size(peak);
    /* After a long wait it is not known when that was. */
    if (excess(now, before) <= timeline_width() + 2 * process.period)
        timeline_raise(LEVEL_RESIDENT, now, now, peak);
}

void resident_begin_process(bool is_unseen)
{
    uint64_t now = sys_time_of_day();
    /* The mark so far may be that of the program before exec. */
    last = (struct resident){.is_unseen = is_unseen,
                             .first_at_work = now,
                             .time = now,
                             .cpu_time = sys_clock(CLOCK_PROCESS_CPUTIME_ID),
                             .peak = (uint64_t)meter_usage(RUSAGE_THREAD).ru_maxrss * 1024,
                             .peak_time = now};
    if (steering_is_open())
        resident_follow(now);
}

void resident_end_process(void)
{
    uint64_t now = sys_time_of_day();
    resident_catch_peak(now);
    take_reading(now);
}
