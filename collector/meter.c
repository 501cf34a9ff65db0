/* Runs in the signal handler. */
#include "collector/meter.h"

#include "collector/arena.h"

#define USAGE_INTERVAL (NS_PER_SECOND / 4)
#define STEADY_MEMORY 16 /* samples */
#define FORGIVEN_TICKS 8
/* In a shorter time between turns, no child can have used enough to be worth two system calls. */
#define FAMILY_INTERVAL (NS_PER_SECOND / 100)

/* The kernel's numbers for the calling thread's time as counted in ticks: all, and that in user mode. */
#define CLOCK_THREAD_TICK_TIME ((clockid_t) - 4)
#define CLOCK_THREAD_USER_TIME ((clockid_t) - 3)

static struct moment process_began;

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

/* Of CPU time that was used between two moments. A usual gap goes by the state at its end, as it goes to the
 * code there: shares of elapsed time would cheat a thread that sleeps in pauses. */
static uint64_t paused_part(uint64_t time, struct moment from, struct moment to)
{
    if (from.word != to.word && time > longest_usual_gap())
        return steering_paused_part(time, from, to);
    return to.word & RAW_PAUSED ? time : 0;
}

/* Takes accounted time out of the measurement. */
static uint64_t set_aside(struct thread *thread, uint64_t time)
{
    if (time) {
        thread->meter.paused += time;
        thread->meter.paused_of_late += time;
        ADD(&arena.header->steering.paused_cpu_time, time);
    }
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

static void add_kernel_time(uint64_t time, uint64_t paused)
{
    ADD(&process.books->process_kernel_time, time);
    ADD(&arena.header->kernel_time, time - paused);
    if (paused)
        ADD(&arena.header->steering.paused_kernel_time, paused);
}

/* Keeps the totals fresh for a process that is killed. Returns the kernel time since the last call. */
static uint64_t read_usage(struct thread *thread, struct moment now)
{
    struct meter *meter = &thread->meter;
    struct rusage usage = meter_usage(RUSAGE_THREAD);
    if (!(now.word & RAW_PAUSED))
        ADD(&thread->slot->preemptions, excess((uint64_t)usage.ru_nivcsw, meter->preemptions));
    meter->preemptions = (uint64_t)usage.ru_nivcsw;
    uint64_t rss = (uint64_t)usage.ru_maxrss * 1024;
    if (rss > process.inherited_rss)
        RAISE_TO (&arena.header->max_rss, rss)
            ;
    uint64_t kernel_time = excess(timeval_nanoseconds(usage.ru_stime), meter->kernel_time);
    /* Before its first pause a thread reads seldom, and most of this can be from then. */
    uint64_t recent = meter->kernel_is_recent ? kernel_time : MIN(kernel_time, process.tick);
    add_kernel_time(kernel_time, paused_part(recent, meter->mark, now));
    meter->kernel_is_recent = now.word;
    meter->kernel_time += kernel_time;
    return kernel_time;
}

/* The time of children that the collector could not enter shows only once they are waited for. It is taken to
 * be spread evenly since the last look. */
static void note_unentered(uint64_t time)
{
    struct raw_file_steering *steering = &arena.header->steering;
    struct moment now = steering_moment(sys_time_of_day());
    struct moment before = {.age = EXCHANGE(&steering->unentered_age, now.age),
                            .measured = EXCHANGE(&steering->unentered_measured, now.measured)};
    uint64_t known = LOAD(&steering->unentered_time);
    if (time > known && REPLACE(&steering->unentered_time, &known, time))
        ADD(&steering->paused_unentered_time, steering_paused_part(time - known, before, now));
}

void meter_note_family(void)
{
    struct raw_file_header *header = arena.header;
    if (LOAD(&header->first_pid) != (uint32_t)process.pid)
        return;
    struct rusage self = meter_usage(RUSAGE_SELF), children = meter_usage(RUSAGE_CHILDREN);
    uint64_t children_time = excess(usage_cpu_time(&children), header->inherited_cpu_time);
    uint64_t cpu_time = usage_cpu_time(&self) + children_time;
    note_unentered(excess(children_time, LOAD(&header->ended_cpu_time)));
    uint64_t kernel_time = timeval_nanoseconds(self.ru_stime) +
                           excess(timeval_nanoseconds(children.ru_stime), header->inherited_kernel_time);
    RAISE_TO (&header->family_cpu_time, cpu_time)
        ;
    RAISE_TO (&header->family_kernel_time, kernel_time)
        ;
}

void meter_settle_process(struct raw_file_slot *slot, const struct rusage *usage, struct moment now)
{
    struct raw_file_slot *books = process.books;
    uint64_t kernel_time = timeval_nanoseconds(usage->ru_stime);
    uint64_t rest = excess(usage_cpu_time(usage), LOAD(&books->process_cpu_time));
    ADD(&books->process_cpu_time, rest);
    uint64_t paused = paused_part(rest, process_began, now);
    ADD(&slot->unsampled, rest - paused);
    ADD(&arena.header->steering.paused_cpu_time, paused);
    kernel_time = excess(kernel_time, LOAD(&books->process_kernel_time));
    add_kernel_time(kernel_time, paused_part(kernel_time, process_began, now));
}

void meter_begin(struct thread *thread)
{
    struct meter *meter = &thread->meter;
    struct moment now = steering_note_life(sys_time_of_day());
    *meter = (struct meter){
        .clock = sys_clock(CLOCK_THREAD_CPUTIME_ID), .mark = now, .kernel_is_recent = now.word};
    if (thread->tid != process.pid) {
        if (now.word & RAW_PAUSED)
            set_aside(thread, account(thread, meter->clock));
        else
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
    meter_settle_process(thread->slot, &usage, now);
    process_began = now;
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
static uint64_t follow_ticks(struct thread *thread, uint64_t clock, bool is_paused)
{
    struct meter *meter = &thread->meter;
    uint64_t tick_clock = read_tick_clock(meter, clock);
    uint64_t gap = clock - meter->clock, ticked = excess(tick_clock, meter->tick_clock);
    meter->clock = clock;
    meter->tick_clock = tick_clock;
    meter->steady_samples = gap == ticked ? STEADY_MEMORY : excess(meter->steady_samples, 1);
    if (is_paused || (gap > ticked && !meter->steady_samples))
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

/* A long gap with a turn in it has time of both kinds. Leaves what is of the kind that holds now. */
static void split_long_gap(struct thread *thread, uint64_t clock, struct moment now)
{
    struct meter *meter = &thread->meter;
    uint64_t owed = excess(clock, meter->accounted), paused = paused_part(owed, meter->mark, now);
    if (now.word & RAW_PAUSED)
        ADD(&thread->slot->unsampled, account(thread, owed - paused));
    else
        set_aside(thread, account(thread, paused));
    meter->paused_of_late = 0;
}

static uint64_t weigh_tick_sample(struct thread *thread, struct moment now)
{
    struct meter *meter = &thread->meter;
    bool is_paused = now.word & RAW_PAUSED;
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    if (now.word != meter->mark.word)
        split_long_gap(thread, clock, now);
    uint64_t ticked = follow_ticks(thread, clock, is_paused);
    uint64_t owed = excess(clock, meter->accounted);
    thread->timers.expiry += roundup(excess(clock, thread->timers.expiry), process.period);
    bool is_long = owed > longest_usual_gap();
    bool is_due = is_long || clock >= meter->next_usage;
    uint64_t kernel_time = is_due || now.word ? read_usage(thread, now) : 0;
    meter->mark = now;
    if (is_due) {
        meter_note_placement(thread->slot);
        meter_note_family();
        meter->next_usage = clock + USAGE_INTERVAL;
    }
    if (thread->timers.perf_mapping && is_left_to_perf(meter, clock, ticked))
        return 0;

    account(thread, owed);
    if (is_paused)
        return owed;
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
    struct moment moment = steering_note_life(now);
    uint64_t weight =
        source == SOURCE_PERF ? weigh_perf_sample(thread, now) : weigh_tick_sample(thread, moment);
    return moment.word & RAW_PAUSED ? weight - set_aside(thread, weight) : weight;
}

void meter_turn(struct thread *thread, uint64_t clock, uint64_t word_before, struct moment now)
{
    struct meter *meter = &thread->meter;
    if (excess(now.age, LOAD(&arena.header->steering.unentered_age)) > FAMILY_INTERVAL)
        meter_note_family();
    /* After another thread's turn its time is of both kinds, and a perf event is exact enough. */
    if (meter->mark.word != word_before || thread->timers.perf_mapping)
        return;
    uint64_t time = account(thread, excess(clock, meter->accounted));
    if (word_before & RAW_PAUSED)
        set_aside(thread, time);
    else
        ADD(time <= longest_usual_gap() ? &thread->slot->carried : &thread->slot->unsampled, time);
    /* The kernel time of so long a gap is too much to leave to the next sample's state. */
    if (time > longest_usual_gap())
        read_usage(thread, meter->mark);
    meter->mark = now;
    meter->paused_of_late = 0;
}

uint64_t meter_measured_clock(const struct thread *thread, struct moment now)
{
    const struct meter *meter = &thread->meter;
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    return excess(clock, meter->paused + paused_part(excess(clock, meter->accounted), meter->mark, now));
}

void meter_end(struct thread *thread)
{
    struct moment now = steering_note_life(sys_time_of_day());
    read_usage(thread, now);
    const struct timers *timers = &thread->timers;
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t tail = account(thread, excess(clock, thread->meter.accounted));
    tail -= set_aside(thread, paused_part(tail, thread->meter.mark, now));
    /* The slot's next thread takes over both the time and the timer's phase, as if the two were one. */
    bool goes_on =
        timers->signal && !timers->wants_perf && !timers->perf_mapping && tail <= longest_usual_gap();
    ADD(goes_on ? &thread->slot->carried : &thread->slot->unsampled, tail);
    if (goes_on)
        STORE(&thread->slot->due, excess(timers->expiry, clock) + 1);
}
