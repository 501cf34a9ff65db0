#include "events/start.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/event_plan.h"
#include "common/files.h"

#define TRIAL_PERIOD 100000007

/* Returns 0, or why not as an errno. */
static int open_and_close(const struct event_code *code, enum event_use use)
{
    struct perf_event_attr attributes = event_attributes(code);
    if (use == EVENT_SAMPLED)
        event_ask_for_samples(&attributes, TRIAL_PERIOD, false);
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static bool has_hardware_counters(void)
{
    struct event_code cycles = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES};
    return open_and_close(&cycles, EVENT_COUNTED) == 0;
}

static int explain_refusal(const struct event_code *code, struct error *error)
{
    char text[32] = "";
    file_read(AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid", text, sizeof text, error);
    long level = strtol(text, nullptr, 10), needed = code->flags & EVENT_IN_KERNEL ? 1 : 2;
    if (level <= needed)
        return error_set(error, "perf events are forbidden here, as by a container's seccomp profile");
    return error_set(error, "%s kernel.perf_event_paranoid of %ld or less, and it is %ld",
                     needed == 1 ? "counting in the kernel needs" : "perf events need", needed, level);
}

static int explain(const struct event_code *code, enum event_use use, int cause, struct error *error)
{
    if (cause == EACCES || cause == EPERM)
        return explain_refusal(code, error);
    if (cause == ENOSYS)
        return error_set(error, "this kernel has no perf events");
    if (event_is_hardware(code) && !has_hardware_counters())
        return error_set(error, "the node has no hardware counters, as is usual in a virtual machine");
    if (use == EVENT_SAMPLED && open_and_close(code, EVENT_COUNTED) == 0)
        return error_set(error, "the node can count it, but not interrupt on it");
    if (event_is_hardware(code) && (cause == ENOENT || cause == EINVAL || cause == EOPNOTSUPP))
        return error_set(error, "the processor cannot count it for one thread");
    return error_set(error, "the kernel refuses it: %s", strerror(cause));
}

static int check_sampling(const struct event_term *term, struct error *error)
{
    if (term->code.type == EVENT_TYPE_RUSAGE)
        return error_set(error, "the kernel keeps only its total");
    if (term->code.flags & EVENT_IN_KERNEL)
        return error_set(error, "a sample in the kernel would interrupt the program's system calls");
    return term->weight < 0 ? error_set(error, "PAPI derives it as a difference, which has no call path") : 0;
}

int event_try(const struct event *event, enum event_use use, struct error *error)
{
    for (const struct event_term *term = event->terms; term < event->terms + event->term_count; term++) {
        if (use == EVENT_SAMPLED && check_sampling(term, error) < 0)
            return -1;
        int cause = term->code.type == EVENT_TYPE_RUSAGE ? 0 : open_and_close(&term->code, use);
        if (cause)
            return explain(&term->code, use, cause, error);
    }
    return 0;
}
