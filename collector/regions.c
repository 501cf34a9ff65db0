/* Runs in the signal handler. Every sample brings the open regions up to date, in case of a kill. */
#include "collector/regions.h"

#include <sys/mman.h>

#include "collector/meter.h"
#include "collector/probes.h"
#include "collector/process.h"
#include "collector/region_names.h"
#include "common/analysis.h"

#define OPEN_MAX 64
/* Reading a thread's CPU clock takes a system call. For this long after one, it is taken to have run on. */
#define UNBROKEN_NS 20000

struct open_region {
    struct region *region;
    uint64_t *amounts;
    uint64_t depth;  /* how often it is begun and not ended */
    bool is_counted; /* a call that begins in a pause counts once some of it is measured */
};

struct open_regions {
    bool in_use; /* a handler has interrupted the thread's own work on them */
    size_t count;
    uint64_t measured_time, cpu_time; /* the clocks up to which their amounts go */
    struct moment read_at;            /* when the CPU clock was last read */
    uint64_t read_clock;
    struct open_region open[OPEN_MAX];
};

/* Other threads read the first one's, so those are never freed. */
static struct open_regions first_threads;
static THREAD_LOCAL struct open_regions *own;

static bool take(struct open_regions *regions)
{
    if (!regions || regions->in_use)
        return false;
    regions->in_use = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

static void give_back(struct open_regions *regions)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    regions->in_use = false;
}

static struct open_region *find_open(struct open_regions *regions, const struct region *region)
{
    for (size_t i = regions ? regions->count : 0; i-- > 0;)
        if (regions->open[i].region == region)
            return &regions->open[i];
    return nullptr;
}

/* Returns whether the rank is being measured. */
static bool catch_up(struct open_regions *regions, const struct thread *thread, uint64_t time_of_day)
{
    struct moment now = steering_moment(time_of_day);
    if (now.age - regions->read_at.age >= UNBROKEN_NS) {
        regions->read_at = now = steering_note_life(time_of_day);
        regions->read_clock = meter_measured_clock(thread, now);
        /* Or a rank that is killed before its next sample could have regions longer than its life. */
        STORE(&thread->slot->last_seen, time_of_day);
    }
    uint64_t cpu_clock = regions->read_clock + excess(now.measured, regions->read_at.measured);
    uint64_t elapsed = excess(now.measured, regions->measured_time);
    uint64_t cpu_time = excess(cpu_clock, regions->cpu_time);
    regions->measured_time += elapsed;
    regions->cpu_time += cpu_time;
    if (!regions->count)
        regions->cpu_time = cpu_clock;
    for (struct open_region *open = regions->open; elapsed && open < regions->open + regions->count; open++) {
        ADD(&open->amounts[REGION_ELAPSED], elapsed);
        ADD(&open->amounts[REGION_CPU_TIME], cpu_time);
        if (!open->is_counted)
            ADD(&open->amounts[REGION_CALLS], 1);
        open->is_counted = true;
    }
    return !(now.word & RAW_PAUSED);
}

static void add_sample(struct thread *thread, struct region *region, uint64_t weight)
{
    struct form *metric = region_metric(region);
    if (metric)
        ADD(calls_sampled(thread, metric), weight);
}

static void sampled(struct thread *thread, uint64_t now, uint64_t weight)
{
    for (size_t i = 0; own && i < own->count; i++)
        add_sample(thread, own->open[i].region, weight);
    if (own && own->count && take(own)) {
        catch_up(own, thread, now);
        give_back(own);
    }
    for (size_t i = 0; own != &first_threads && i < LOAD(&first_threads.count); i++) {
        struct region *region = LOAD(&first_threads.open[i].region);
        if (find_open(own, region))
            continue;
        add_sample(thread, region, weight);
        uint64_t *amounts = region_amounts(region, thread->slot);
        if (amounts)
            ADD(&amounts[REGION_CPU_TIME], weight);
    }
}

static void forget_own(void)
{
    struct open_regions *regions = own;
    own = nullptr;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (regions == &first_threads)
        STORE(&first_threads.count, 0);
    else if (regions)
        SYS(munmap, regions, sizeof *regions);
}

/* The child of a fork begins with none: the open ones are its parent's. */
static void begin_thread(struct thread *thread)
{
    if (thread->tid != process.pid)
        return;
    forget_own();
    first_threads.count = 0;
    first_threads.in_use = false;
    first_threads.read_at.age = 0;
}

static void end_thread(struct thread *thread)
{
    if (!take(own))
        return;
    catch_up(own, thread, sys_time_of_day());
    for (size_t i = 0; i < own->count; i++)
        ADD(&own->open[i].amounts[REGION_UNENDED], own->open[i].depth);
    forget_own();
}

/* Only a process that uses regions pays for them. */
static void join_probes(void)
{
    static const struct probe probe = {
        .begin_thread = begin_thread, .end_thread = end_thread, .sampled = sampled};
    static bool joined;
    size_t count = 0;
    if (EXCHANGE(&joined, true))
        return;
    while (probes[count])
        count++;
    STORE(&probes[count], &probe);
}

static struct open_regions *take_own(void)
{
    if (!process_is_on() || !this_thread)
        return nullptr;
    if (!own) {
        join_probes();
        own = this_thread->tid == process.pid ? &first_threads
                                              : sys_map(sizeof *own, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    }
    return take(own) ? own : nullptr;
}

static void open_region(struct open_regions *regions, struct region *region)
{
    struct open_region *open = find_open(regions, region);
    if (open) {
        open->depth++;
        if (steering_is_open())
            ADD(&open->amounts[REGION_CALLS], 1);
        return;
    }
    uint64_t *amounts = region_amounts(region, this_thread->slot);
    if (!amounts)
        return;
    bool is_measured = catch_up(regions, this_thread, sys_time_of_day());
    ADD(&amounts[REGION_CALLS], is_measured);
    if (regions->count == OPEN_MAX) {
        ledger_note("a thread had more regions open at once than can be timed, so the innermost lack time");
        return;
    }
    regions->open[regions->count] = (struct open_region){region, amounts, 1, is_measured};
    STORE(&regions->count, regions->count + 1);
}

static void close_region(struct open_regions *regions, const struct region *region)
{
    struct open_region *open = find_open(regions, region);
    if (!open) {
        uint64_t *amounts = regions->count < OPEN_MAX ? region_amounts(region, this_thread->slot) : nullptr;
        if (amounts)
            ADD(&amounts[REGION_UNBEGUN], 1);
    } else if (--open->depth == 0) {
        catch_up(regions, this_thread, sys_time_of_day());
        /* In this order a sample may miss the innermost region, but never counts one twice. */
        STORE(&regions->count, regions->count - 1);
        const struct open_region *last = &regions->open[regions->count];
        STORE(&open->region, last->region);
        open->amounts = last->amounts;
        open->depth = last->depth;
        open->is_counted = last->is_counted;
    }
}

void regions_begin(const char *name, size_t length)
{
    struct open_regions *regions = take_own();
    if (!regions)
        return;
    struct region *region = region_named(name, length);
    if (region)
        open_region(regions, region);
    give_back(regions);
}

void regions_end(const char *name, size_t length)
{
    struct open_regions *regions = take_own();
    if (!regions)
        return;
    struct region *region = region_named(name, length);
    if (region)
        close_region(regions, region);
    give_back(regions);
}
