#include "collector/totals.h"

#include <fcntl.h>
#include <stdlib.h>

#include "collector/arena.h"
#include "collector/meter.h"
#include "collector/modules.h"

void totals_begin_image(void)
{
    process.inherited_rss = (uint64_t)meter_usage(RUSAGE_SELF).ru_maxrss * 1024;
    if (!LOAD(&arena.header->first_pid) || LOAD(&arena.header->first_pid) == SYS(getpid))
        STORE(&arena.header->first_program, modules_program());
}

void totals_begin_process(void)
{
    struct raw_file_header *header = arena.header;
    process.books->process_cpu_time = process.books->process_kernel_time = process.books->withdrawn = 0;
    ADD(&header->processes, 1);
    uint32_t none = 0;
    if (!REPLACE(&header->first_pid, &none, (uint32_t)process.pid))
        return;
    struct rusage children = meter_usage(RUSAGE_CHILDREN);
    header->inherited_cpu_time = usage_cpu_time(&children);
    header->inherited_kernel_time = timeval_nanoseconds(children.ru_stime);
    meter_note_placement(&header->first_slot);
}

/* Slower than getrusage, but free of the peak of whatever process forked this one. */
static uint64_t own_peak_rss(void)
{
    static const char field[] = "VmHWM:";
    char status[2048];
    long fd = SYS(openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    long length = SYS(read, fd, status, sizeof status - 1);
    SYS(close, fd);
    status[MAX(length, 0)] = '\0';
    const char *found = strstr(status, field);
    return found ? strtoull(found + sizeof field, nullptr, 10) * 1024 : 0;
}

void totals_end_process(void)
{
    struct raw_file_header *header = arena.header;
    struct rusage self = meter_usage(RUSAGE_SELF);
    uint64_t rss = (uint64_t)self.ru_maxrss * 1024, now = sys_time_of_day();
    meter_settle_process(this_thread ? this_thread->slot : &header->first_slot, &self,
                         steering_note_life(now));
    if (rss <= process.inherited_rss && rss > LOAD(&header->max_rss))
        rss = own_peak_rss();
    RAISE_TO (&header->max_rss, rss)
        ;
    RAISE_TO (&header->end, now)
        ;
    meter_note_family();
    if (LOAD(&header->first_pid) == (uint32_t)process.pid)
        STORE(&header->finished, 1);
    else
        ADD(&header->ended_cpu_time, process.books->process_cpu_time);
}
