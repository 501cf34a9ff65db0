#include "collector/wallclock/lives.h"

#include <errno.h>

#include "collector/slots.h"
#include "collector/wallclock/account.h"

static struct form failures_form = {.description = FAILURES_FORM};

static uint64_t *amounts_at(uint64_t link)
{
    return arena_at((uint32_t)link, RAW_COLUMNS * sizeof(uint64_t));
}

static uint64_t *take_call(uint64_t *life)
{
    uint64_t *call = amounts_at(EXCHANGE(&life[LIFE_CALL], 0));
    if (call)
        call[WAIT_IS_OPEN] = false;
    return call;
}

/* The thread lived until `end`, which for one that was killed may be 0 for unknown. */
static void close_life(uint64_t *life, uint64_t end, bool was_killed)
{
    uint64_t seen = EXCHANGE(&life[LIFE_SEEN], 0);
    uint64_t *call = take_call(life), *amounts = call ?: amounts_at(life[LIFE_UNPLACED]);
    uint64_t used = was_killed ? 0 : excess(cpu_clock_of((int)life[LIFE_TID]), life[LIFE_CLOCK]);
    uint64_t paused = excess(paused_so_far(sys_time_of_day()), life[LIFE_PAUSED]);
    uint64_t time = excess(excess(end, seen), used + paused);
    bool is_in_doubt = life[LIFE_IN_EXEC] || (!call && time < silence_of_running(process.period));
    if (!seen || !time || !amounts || (was_killed && is_in_doubt))
        return;
    ADD(&amounts[WAIT_BLOCKED], time);
    ADD(&amounts[WAIT_COUNT], 1);
    ADD(&amounts[WAIT_UNFINISHED], was_killed ? time : 0);
}

/* A process that no one collected mostly died with one that was, as when a whole group is killed. */
static void close_orphaned_life(uint64_t *life)
{
    uint64_t end = 0;
    for (unsigned i = 0; i < FAILURES_KEPT; i++) {
        const uint64_t *failure = ledger_find(&failures_form, nullptr, "", i);
        if (failure && *failure > life[LIFE_SEEN] && (!end || *failure < end))
            end = *failure;
    }
    close_life(life, end, true);
}

/* Closes those of a process, which is either this one or dead. */
static void close_lives(int pid)
{
    FOR_EACH_SLOT (slot) {
        uint64_t *life = ledger_find(&lives_form, slot, "", 0);
        if (life && LOAD(&life[LIFE_SEEN]) && life[LIFE_PID] == (uint64_t)pid)
            close_life(life, sys_time_of_day(), pid != process.pid);
    }
}

void lives_clear_place(const struct thread *thread, uint64_t *life)
{
    if (!LOAD(&life[LIFE_SEEN]))
        return;
    if (thread->tid == process.pid && life[LIFE_PID] == (uint64_t)process.pid)
        close_lives(process.pid);
    else
        close_orphaned_life(life);
}

void lives_end_process(void)
{
    close_lives(process.pid);
}

void lives_note_reaping(int child, bool has_failed)
{
    static unsigned turn;
    /* A launcher has the raw file of the script that started it. */
    if (process.ended || !arena.header || LOAD(&arena.header->magic) != RAW_MAGIC)
        return;
    /* A child that has only stopped is reported in the same way. */
    if (child != UNKNOWN_CHILD && SYS(kill, child, 0) != -ESRCH)
        return;
    if (process.pid)
        close_lives(child);
    uint64_t *seen =
        has_failed ? ledger_entry(&failures_form, nullptr, "", ADD(&turn, 1) % FAILURES_KEPT) : nullptr;
    if (seen)
        STORE(seen, sys_time_of_day());
}
