/* Runs in the signal handler. */
#include "collector/wallclock/account.h"

#include "collector/meter.h"
#include "collector/wallclock/lives.h"

/* Nanoseconds. The account is settled before a call if the last settlement is older than the thread's
 * patience, and after a call that took that long or was slow. Patience drops when the thread is seen to block
 * more briefly, and grows back by a fraction at each settlement. */
#define MOST_PATIENCE 100000
#define LEAST_PATIENCE 2000
#define PATIENCE_GROWTH 32
#define SLOW_CALL 20000
/* Less time off the CPU is the jitter between two clocks, and is carried forward; as is a little debt. */
#define LEAST_ABSENCE 1000
#define MOST_DEBT 100000

struct form waits_form = {.description = WAITS_FORM}, lives_form = {.description = LIVES_FORM};

static THREAD_LOCAL struct account {
    uint64_t *life;     /* nullptr while there is no account */
    uint64_t *unplaced; /* the amounts of <blocked> */
    uint64_t *call;     /* those of the call that the thread is in */
    uint64_t settled;   /* when, in ticks */
    uint64_t patience;
    uint64_t absence;   /* steady time less CPU time, as far as that is booked */
    uint64_t switches;  /* voluntary ones */
    uint64_t preempted; /* time that waits at <blocked> for a sample to place it */
    volatile bool is_settling;
} account;

/* With no room at all, amounts lie outside the arena. */
static uint64_t link_to(const uint64_t *amounts)
{
    uintptr_t link = (uintptr_t)amounts - (uintptr_t)arena.header;
    return link < arena.size ? link : 0;
}

static void set_call(uint64_t *amounts)
{
    if (account.call)
        account.call[WAIT_IS_OPEN] = false;
    account.call = amounts;
    account.life[LIFE_CALL] = link_to(amounts);
    if (amounts)
        amounts[WAIT_IS_OPEN] = true;
}

/* A thread that never gave up its CPU was pushed aside, in whatever code it ran. */
static void book(uint64_t time)
{
    uint64_t switches = (uint64_t)meter_usage(RUSAGE_THREAD).ru_nvcsw;
    uint64_t blocks = excess(switches, account.switches), *amounts = account.call ?: account.unplaced;
    account.switches = switches;
    if (!time)
        return;
    amounts[blocks ? WAIT_BLOCKED : WAIT_PREEMPTED] += time;
    amounts[WAIT_COUNT] += blocks;
    if (!blocks && !account.call)
        account.preempted += time;
    if (blocks)
        account.patience = MIN(account.patience, MAX(time / blocks / 2, LEAST_PATIENCE));
}

static bool catch_up(const struct thread *thread)
{
    uint64_t *life = account.life, clock = cpu_clock_of(thread->tid), instant = sys_steady_time();
    uint64_t now = sys_time_of_day(), seen = LOAD(&life[LIFE_SEEN]);
    /* A thread that exits the process may be closing this life. */
    if (!clock || !seen || !REPLACE(&life[LIFE_SEEN], &seen, now))
        return false;
    uint64_t paused = excess(paused_so_far(now), life[LIFE_PAUSED]);
    life[LIFE_CLOCK] = clock;
    life[LIFE_PAUSED] += paused;
    account.patience = MIN(account.patience + account.patience / PATIENCE_GROWTH, MOST_PATIENCE);

    int64_t absent = (int64_t)(instant - clock - account.absence);
    /* Only what cannot have fallen in a pause counts. */
    if (absent >= LEAST_ABSENCE)
        book(excess((uint64_t)absent, paused));
    if (absent >= LEAST_ABSENCE || absent < -MOST_DEBT)
        account.absence = instant - clock;
    account.settled = stopwatch_now();
    return true;
}

/* Gives the time off the CPU since the last settlement to the open call, or else to <blocked>. */
__attribute__((noinline)) static bool settle(const struct thread *thread)
{
    if (!account.life || account.is_settling)
        return false;
    account.is_settling = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    bool is_settled = catch_up(thread);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    account.is_settling = false;
    return is_settled;
}

void account_enter(struct call *call, struct thread *thread, uint64_t *amounts)
{
    if (!account.life || account.is_settling)
        return;
    call->start = stopwatch_now();
    if (stopwatch_between(account.settled, call->start) >= account.patience) {
        if (!settle(thread))
            return;
        call->start = account.settled;
    }
    call->amounts = amounts;
    call->outer = account.call;
    set_call(amounts);
}

void account_leave(const struct call *call)
{
    struct thread *thread = call->amounts ? accounted_thread() : nullptr;
    if (!thread || !account.life)
        return;
    uint64_t time = stopwatch_since(call->start);
    bool is_ours = account.call == call->amounts;
    /* Otherwise a signal handler has jumped about inside the call. */
    if (!is_ours)
        set_call(call->amounts);
    if (time >= MIN(account.patience, SLOW_CALL))
        settle(thread);
    set_call(is_ours ? call->outer : nullptr);
}

void account_abandon(void)
{
    struct thread *thread = accounted_thread();
    if (!thread || !account.life)
        return;
    account.is_settling = false;
    if (account.call && settle(thread))
        set_call(nullptr);
}

void account_exec(bool is_under_way)
{
    if (accounted_thread() && account.life && process_is_measured())
        account.life[LIFE_IN_EXEC] = is_under_way;
}

void account_sampled(struct thread *thread, uint64_t, uint64_t)
{
    if (!settle(thread) || !account.preempted)
        return;
    calls_sampled(thread, &waits_form)[WAIT_PREEMPTED] += account.preempted;
    account.unplaced[WAIT_PREEMPTED] -= account.preempted;
    account.preempted = 0;
}

void account_begin(struct thread *thread)
{
    account = (struct account){.patience = MOST_PATIENCE};
    uint64_t *life = thread->owns_slot ? ledger_entry(&lives_form, thread->slot, "", 0) : nullptr;
    if (!life) {
        ledger_note("the raw file had no room for some threads, so wall_time lacks their time off the CPU");
        return;
    }
    lives_clear_place(thread, life);
    account.unplaced = calls_unplaced(thread, &waits_form, RAW_OWNER_BLOCKED);
    bool is_first = thread->tid == process.pid;
    (is_first ? account.unplaced : CALLS_HERE(thread, &waits_form, thread->start))[WAIT_STARTS] = true;

    account.switches = (uint64_t)meter_usage(RUSAGE_THREAD).ru_nvcsw;
    life[LIFE_CLOCK] = cpu_clock_of(thread->tid);
    account.absence = sys_steady_time() - life[LIFE_CLOCK];
    account.settled = stopwatch_now();
    uint64_t now = sys_time_of_day();
    life[LIFE_PAUSED] = paused_so_far(now);
    life[LIFE_UNPLACED] = link_to(account.unplaced);
    life[LIFE_IN_EXEC] = false;
    life[LIFE_PID] = (uint64_t)process.pid;
    life[LIFE_TID] = (uint64_t)thread->tid;
    STORE(&life[LIFE_SEEN], now);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    account.life = life;
}

/* A thread that was cancelled, or exits in a signal handler, is still in its call. */
void account_end(struct thread *thread)
{
    if (!account.life)
        return;
    settle(thread);
    set_call(nullptr);
    uint64_t *life = account.life;
    account.life = nullptr;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(&life[LIFE_SEEN], 0);
}
