#include "collector/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "collector/steering.h"

/* Writing past `ulimit -f` raises SIGXFSZ. Unlike ftruncate, a write never shrinks the file under
 * another process that won the race to make it. */
static uint64_t give_size(int fd, uint64_t size)
{
    size = MIN(size, sys_limit(RLIMIT_FSIZE));
    return size > sizeof *arena.header && SYS(pwrite64, fd, "", 1, size - 1) == 1 ? size : 0;
}

static bool attach(const char *folder, const struct task *task, int flags, uint64_t budget)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s.%u" RAW_SUFFIX, folder, task->step, task->rank) >= PATH_MAX)
        return false;
    int fd = (int)SYS(openat, AT_FDCWD, path, flags | O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (fd < 0)
        return false;

    /* Under `ulimit -v` the address space is the program's to use. */
    uint64_t most = MIN(RAW_SIZE_MAX, sys_limit(RLIMIT_AS) / 64), size = 0;
    struct stat status = {};
    if (SYS(fstat, fd, &status) == 0 && S_ISREG(status.st_mode))
        size = status.st_size ? MIN((uint64_t)status.st_size, most) : give_size(fd, MIN(budget, most));
    void *mapping = size > sizeof *arena.header ? sys_map(size, MAP_SHARED, fd) : nullptr;
    SYS(close, fd);
    if (!mapping)
        return false;

    /* Read-ahead would fill memory with the file's holes. */
    SYS(madvise, mapping, size, MADV_RANDOM);
    if (arena_attach(mapping, size))
        return true;
    SYS(munmap, mapping, size);
    return false;
}

static uint64_t nanoseconds_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? MIN(strtoull(text, nullptr, 10), STEERING_TIME_MAX / 1000000) * 1000000 : 0;
}

/* Hosts that share a spool share its order. */
static enum order read_order(const char *folder)
{
    char path[PATH_MAX], order = ORDER_NONE;
    if (snprintf(path, sizeof path, "%s/%s" ORDER_FILE, folder, getenv(ENV_SPOOL_BY_HOST) ? "../" : "") >=
        PATH_MAX)
        return ORDER_NONE;
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return ORDER_NONE;
    SYS(read, fd, &order, 1);
    SYS(close, fd);
    return (enum order)order;
}

static void steer_by_profile(struct raw_file_steering *steering)
{
    steering->delay = nanoseconds_in(ENV_DELAY);
    steering->duration = nanoseconds_in(ENV_DURATION);
    uint64_t none = 0, flags = (steering->delay ? RAW_PAUSED_BY_DELAY : 0) |
                               (steering->duration ? STEERING_TIMED : 0) |
                               (getenv(ENV_PAUSED) ? RAW_PAUSED_AT_START | STEERING_BEGAN_PAUSED : 0);
    SET_BITS(&steering->reasons, flags & RAW_PAUSED);
    REPLACE(&steering->limit, &none, steering->duration);
    none = 0;
    REPLACE(&steering->word, &none, flags);
}

/* The command writes its order and then steers the files that have their magic, so one of the two sees the
 * other. An order that was replaced meanwhile must not be the last word. */
static void steer_by_order(struct raw_file_steering *steering, const char *folder)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    for (enum order obeyed = ORDER_NONE, order; (order = read_order(folder)) != obeyed; obeyed = order)
        if (order == ORDER_PAUSE)
            steering_change(steering, 0, RAW_PAUSED_BY_COMMAND, 0);
        else if (order == ORDER_RESUME)
            steering_change(steering, STEERING_RESUMED_AT_START, 0, 0);
}

bool spool_join(const char *folder, const struct task *task, uint32_t rate, uint64_t budget)
{
    if (!attach(folder, task, O_CREAT, budget))
        return false;
    struct raw_file_header *header = arena.header;
    if (!LOAD(&header->magic)) {
        /* Processes that race here write the same. */
        memcpy(header->task.step, task->step, strlen(task->step));
        header->task.rank = task->rank;
        header->task.size = task->size;
        header->rate = rate;
        uint64_t none = 0, loading = sys_clock(CLOCK_PROCESS_CPUTIME_ID);
        REPLACE(&header->start, &none, sys_time_of_day() - loading);
        steer_by_profile(&header->steering);
        STORE(&header->magic, RAW_MAGIC);
        steer_by_order(&header->steering, folder);
    }
    return LOAD(&header->magic) == RAW_MAGIC;
}

void spool_note_launcher(const char *folder, const struct task *task)
{
    if (attach(folder, task, 0, 0) && LOAD(&arena.header->magic) == RAW_MAGIC)
        STORE(&arena.header->launched, 1);
}
