/* What the kernel lets us measure, and a real sample of a real program. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/files.h"
#include "common/raw.h"
#include "doctor/checks.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define PARANOID_MOST 2
#define BUSY_LOOP "i=0; while [ $i -lt 200000 ]; do i=$((i + 1)); done"
#define SAMPLE_SECONDS 60

static bool can_count(uint32_t type, uint64_t config)
{
    struct perf_event_attr event = {
        .size = PERF_ATTR_SIZE_VER0, .type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

void check_counters(struct checkup *checkup)
{
    char level[32] = "";
    struct error absent;
    file_read(AT_FDCWD, PARANOID, level, sizeof level, &absent);
    /* Root may open what users may not, so the setting is read first. */
    if (strtol(level, nullptr, 10) > PARANOID_MOST)
        note_warning(checkup,
                     "users cannot open perf events, so no rate is above the kernel's tick\nsysctl "
                     "kernel.perf_event_paranoid=%d, or set open_perf_events = true in the policy",
                     PARANOID_MOST);
    else if (!can_count(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK))
        note_warning(checkup, "perf events are refused (%m), so no rate is above the kernel's tick\nallow "
                              "perf_event_open in the kernel and in any container's seccomp profile");
    else
        note_ok(checkup, "perf events work, %s hardware counters",
                can_count(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) ? "with" : "without");
}

static uint32_t root_module(const struct raw *raw, uint32_t context)
{
    while (raw->contexts[context].parent != RAW_NO_PARENT)
        context = raw->contexts[context].parent;
    return raw->contexts[context].module;
}

static void judge(struct checkup *checkup, const struct raw *raw)
{
    uint64_t total = 0, unsampled = 0, truncated = 0;
    for (size_t i = 0; i < raw->value_count; i++) {
        uint32_t root = root_module(raw, raw->values[i].context);
        total += raw->values[i].cpu_time;
        unsampled += root == RAW_UNSAMPLED ? raw->values[i].cpu_time : 0;
        truncated += root == RAW_TRUNCATED ? raw->values[i].cpu_time : 0;
    }
    const char *trouble = raw_trouble_text(raw->troubles & -raw->troubles);
    if (trouble)
        note_fault(checkup, "%s\nmend that on this host", trouble);
    else if (2 * unsampled >= total)
        note_fault(checkup,
                   "a busy /bin/sh was hardly sampled\ncheck that the kernel has POSIX CPU timers, and "
                   "that ulimit -i is not used up");
    else if (2 * truncated >= total)
        note_warning(checkup,
                     "the call paths of /bin/sh are cut short\ncheck that libunwind is 1.6 or later, "
                     "and that libc has unwind tables");
    else
        note_ok(checkup, "a busy /bin/sh was sampled, with whole call paths");
}

static void read_sample(struct checkup *checkup, const char *folder)
{
    struct listing names;
    struct error error;
    struct raw *raw = nullptr;
    error_set(&error, "the collector wrote nothing");
    listing_read(&names, AT_FDCWD, folder);
    for (int i = 0; i < names.count && !raw; i++)
        if (has_suffix(LISTING_NAME(names, i), RAW_SUFFIX))
            raw = raw_read(AT_FDCWD, pool_printf(checkup->pool, "%s/%s", folder, LISTING_NAME(names, i)),
                           &error);
    listing_free(&names);
    if (!raw) {
        note_fault(checkup,
                   "%s\nrun make install again, and see why this fails: LD_PRELOAD=" COLLECTOR_PATH
                   " /bin/true",
                   error.text);
        return;
    }
    judge(checkup, raw);
    raw_free(raw);
}

void check_sample(struct checkup *checkup)
{
    const char *temporary = secure_getenv("TMPDIR");
    temporary = temporary && *temporary == '/' ? temporary : "/tmp";
    char *folder = pool_printf(checkup->pool, "%s/rankprof-XXXXXX", temporary), *said;
    if (!mkdtemp(folder)) {
        note_fault(checkup, "cannot make a folder in %s: %m\nset TMPDIR to one that can be written",
                   temporary);
        return;
    }
    const char *spool = pool_printf(checkup->pool, ENV_SPOOL "=%s", folder);
    const char *task = ENV_TASK "=doctor:0:1", *preload = "LD_PRELOAD=" COLLECTOR_PATH;
    const char *argv[] = {"env", "-i", spool, task, preload, "/bin/sh", "-c", BUSY_LOOP, nullptr};
    if (checkup_run(checkup->pool, argv, SAMPLE_SECONDS, &said))
        note_fault(
            checkup,
            "/bin/sh fails with the collector: %s\nset enabled = false, and build rankprof for this host",
            said);
    else
        read_sample(checkup, folder);
    remove_tree(folder);
}
