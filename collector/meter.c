/* Runs in the signal handler. */
#include "collector/meter.h"

#include "collector/arena.h"

#define USAGE_INTERVAL (NS_PER_SECOND / 4)
#define STEADY_MEMORY 16 /* samples */
#define FORGIVEN_TICKS 8

/* The kernel's numbers for the calling thread's time as counted in ticks: all, and that in user mode. */
#define CLOCK_THREAD_TICK_TIME ((clockid_t) - 4)
#define CLOCK_THREAD_USER_TIME ((clockid_t) - 3)

/* A thread that runs in short bursts can miss many ticks by chance, but hardly this many. */
static uint64_t longest_usual_gap(void)
{
    return process.period + 16 * process.tick;
}

static uint64_t account(struct thread *thread, uint64_t time)
{
    thread->meter.accounted += time;
    ADD(&process.books->process_cpu_time, time);
    return time;
}

void meter_note_placement(struct raw_file_slot *slot)
{
    uint64_t mask[RAW_CPU_WORDS] = {};
    if (SYS(sched_getaffinity, 0, sizeof mask, mask) < 0)
        return;
    uint32_t count = 0;
    for (unsigned word = 0; word < RAW_CPU_WORDS; word++) {
        if (!count && mask[word])
            slot->first_cpu = word * 64 + (unsigned)__builtin_ctzll(mask[word]);
        for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
            count++;
        if (mask[word] & ~LOAD(&arena.header->cpus[word]))
            SET_BITS(&arena.header->cpus[word], mask[word]);
    }
    slot->cpu_count = count;
}

static uint64_t add_kernel_time(uint64_t time)
{
    ADD(&process.books->process_kernel_time, time);
    ADD(&arena.header->kernel_time, time);
    return time;
}

/* Keeps the totals fresh for a process that is killed. Returns the kernel time since the last call. */
static uint64_t read_usage(struct thread *thread)
{
    struct meter *meter = &thread->meter;
    struct rusage usage = meter_usage(RUSAGE_THREAD);
    ADD(&thread->slot->preemptions, excess((uint64_t)usage.ru_nivcsw, meter->preemptions));
    meter->preemptions = (uint64_t)usage.ru_nivcsw;
    uint64_t rss = (uint64_t)usage.ru_maxrss * 1024;
    if (rss > process.inherited_rss)
        RAISE_TO (&arena.header->max_rss, rss)
            ;
    uint64_t kernel_time = add_kernel_time(excess(timeval_nanoseconds(usage.ru_stime), meter->kernel_time));
    meter->kernel_time += kernel_time;
    return kernel_time;
}

void meter_note_family(void)
{
    struct raw_file_header *header = arena.header;
    if (LOAD(&header->first_pid) != (uint32_t)process.pid)
        return;
    struct rusage self = meter_usage(RUSAGE_SELF), children = meter_usage(RUSAGE_CHILDREN);
    uint64_t cpu_time = usage_cpu_time(&self) + excess(usage_cpu_time(&children), header->inherited_cpu_time);
    uint64_t kernel_time = timeval_nanoseconds(self.ru_stime) +
                           excess(timeval_nanoseconds(children.ru_stime), header->inherited_kernel_time);
    RAISE_TO (&header->family_cpu_time, cpu_time)
        ;
    RAISE_TO (&header->family_kernel_time, kernel_time)
        ;
}

void meter_settle_process(struct raw_file_slot *slot, const struct rusage *usage)
{
    struct raw_file_slot *books = process.books;
    uint64_t kernel_time = timeval_nanoseconds(usage->ru_stime);
    uint64_t rest = excess(usage_cpu_time(usage), LOAD(&books->process_cpu_time));
    ADD(&books->process_cpu_time, rest);
    ADD(&slot->unsampled, rest);
    add_kernel_time(excess(kernel_time, LOAD(&books->process_kernel_time)));
}

void meter_begin(struct thread *thread)
{
    struct meter *meter = &thread->meter;
    *meter = (struct meter){.clock = sys_clock(CLOCK_THREAD_CPUTIME_ID)};
    if (thread->tid != process.pid) {
        ADD(&thread->slot->unsampled, account(thread, meter->clock));
        return;
    }
    /* A first thread's clocks run on across exec. */
    struct rusage usage = meter_usage(RUSAGE_SELF);
    /* Without a slot it has no books from before, and an earlier program's time would count twice. */
    if (!thread->owns_slot) {
        process.books->process_cpu_time = usage_cpu_time(&usage);
        process.books->process_kernel_time = timeval_nanoseconds(usage.ru_stime);
    }
    meter_settle_process(thread->slot, &usage);
    usage = meter_usage(RUSAGE_THREAD);
    meter->accounted = meter->clock;
    meter->kernel_time = timeval_nanoseconds(usage.ru_stime);
    meter->preemptions = (uint64_t)usage.ru_nivcsw;
}

/* The event fires after each period of the thread's running, but is silent when that falls in the kernel;
 * such periods are left to the tick. Time that a hypervisor stole is in the period and not on the clock. */
static uint64_t weigh_perf_sample(struct thread *thread, uint64_t now)
{
    struct meter *meter = &thread->meter;
    uint64_t weight = MIN(excess(now, meter->last_perf_sample), process.period);
    meter->last_perf_sample = now;
    if (now < meter->rest_until && meter->rest_until - now < NS_PER_SECOND)
        return 0;
    uint64_t repaid = MIN(meter->overdrawn, weight / 2);
    meter->overdrawn -= repaid;
    return account(thread, weight - repaid);
}

/* A gap of about a period, in whole ticks, shows that the thread ran without a break: that saves a call. */
static uint64_t read_tick_clock(const struct meter *meter, uint64_t clock)
{
    uint64_t gap = clock - meter->clock, jitter = process.tick / 64;
    if (gap < process.period + process.tick + jitter && (gap + jitter) % MAX(process.tick, 1) < 2 * jitter)
        return meter->tick_clock + gap;
    return sys_clock(CLOCK_THREAD_TICK_TIME);
}

/* Ticks hit a thread that runs in short bursts by chance, or hardly at all, and the time that they miss is
 * not that of steady work which follows. It is unsampled until ticks hit more than their share. A thread that
 * has done no steady work of late has none to favour. Returns the time that ticks counted. */
static uint64_t follow_ticks(struct thread *thread, uint64_t clock)
{
    struct meter *meter = &thread->meter;
    uint64_t tick_clock = read_tick_clock(meter, clock);
    uint64_t gap = clock - meter->clock, ticked = excess(tick_clock, meter->tick_clock);
    meter->clock = clock;
    meter->tick_clock = tick_clock;
    meter->steady_samples = gap == ticked ? STEADY_MEMORY : excess(meter->steady_samples, 1);
    if (gap > ticked && !meter->steady_samples)
        return ticked;
    /* Or a short thread that merely waits for locks would lose a tenth of its time. */
    if (gap > ticked && meter->forgiven + gap - ticked <= FORGIVEN_TICKS * process.tick) {
        meter->forgiven += gap - ticked;
        return ticked;
    }
    /* Wraps below zero when time is given back. */
    uint64_t change =
        gap > ticked ? MIN(gap - ticked, excess(clock, meter->accounted)) : -MIN(ticked - gap, meter->missed);
    if (change) {
        meter->missed += change;
        ADD(&thread->slot->unsampled, account(thread, change));
    }
    return ticked;
}

/* Beside a perf event, a tick stands for time in the kernel, and only when it fell there. */
static bool is_left_to_perf(struct meter *meter, uint64_t clock, uint64_t ticked)
{
    uint64_t user_clock = sys_clock(CLOCK_THREAD_USER_TIME);
    bool in_kernel = (user_clock - meter->user_clock) * 2 < ticked;
    meter->user_clock = user_clock;
    meter->overdrawn = excess(meter->accounted, clock + process.period);
    return !in_kernel && excess(clock, meter->accounted) < longest_usual_gap() / 2;
}

static uint64_t weigh_tick_sample(struct thread *thread)
{
    struct meter *meter = &thread->meter;
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID), ticked = follow_ticks(thread, clock);
    uint64_t owed = excess(clock, meter->accounted);
    thread->timers.expiry += roundup(excess(clock, thread->timers.expiry), process.period);
    bool is_long = owed > longest_usual_gap();
    uint64_t kernel_time = 0;
    if (is_long || clock >= meter->next_usage) {
        kernel_time = read_usage(thread);
        meter_note_placement(thread->slot);
        meter_note_family();
        meter->next_usage = clock + USAGE_INTERVAL;
    }
    if (thread->timers.perf_mapping && is_left_to_perf(meter, clock, ticked))
        return 0;

    account(thread, owed);
    /* One long system call explains a long gap. Otherwise our signal was blocked past the wrappers, and
     * the time is not this code's. */
    if (is_long && owed - MIN(owed, kernel_time) > longest_usual_gap()) {
        ADD(&thread->slot->unsampled, owed);
        return 0;
    }
    return LOAD(&thread->slot->carried) ? owed + EXCHANGE(&thread->slot->carried, 0) : owed;
}

uint64_t meter_weigh(struct thread *thread, enum sample_source source, uint64_t now)
{
    return source == SOURCE_PERF ? weigh_perf_sample(thread, now) : weigh_tick_sample(thread);
}

void meter_end(struct thread *thread)
{
    read_usage(thread);
    const struct timers *timers = &thread->timers;
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t tail = account(thread, excess(clock, thread->meter.accounted));
    /* The slot's next thread takes over both the time and the timer's phase, as if the two were one. */
    bool goes_on =
        timers->signal && !timers->wants_perf && !timers->perf_mapping && tail <= longest_usual_gap();
    ADD(goes_on ? &thread->slot->carried : &thread->slot->unsampled, tail);
    if (goes_on)
        STORE(&thread->slot->due, excess(timers->expiry, clock) + 1);
}
