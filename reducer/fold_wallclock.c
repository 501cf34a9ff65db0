#include "reducer/fold_wallclock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "collector/wallclock/forms.h"
#include "common/util.h"
#include "database/memory.h"
#include "reducer/fold_idle.h"
#include "reducer/fold_ledgers.h"

static const struct raw_form waits_form = WAITS_FORM, lives_form = LIVES_FORM;

/* A slot's thread, if its account was left open. */
struct life {
    const uint64_t *state;     /* by enum life_column, or nullptr */
    uint64_t *call, *unplaced; /* by enum wait_column, or nullptr */
    enum liveness liveness;
};

static uint64_t time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* One for each thread. A settlement is a sign of life too. */
static struct life *find_lives(struct raw *raw, uint32_t waits, uint64_t now)
{
    struct life *lives = NEW(struct life, raw->thread_count);
    uint32_t form = form_in(raw, &lives_form);
    for (const struct raw_entry *entry = raw->entries; entry < raw->entries + raw->entry_count; entry++) {
        const uint64_t *state = entry->amounts;
        if (entry->form != form || state[LIFE_IN_EXEC] || state[LIFE_SEEN] < raw->start ||
            state[LIFE_SEEN] > now)
            continue;
        lives[entry->thread].state = state;
        lives[entry->thread].liveness = witnesses_look(raw, state[LIFE_PID], state[LIFE_TID]);
        if (!raw->finished)
            raw_prolong(raw, state[LIFE_SEEN]);
    }
    for (struct raw_amounts *at = raw->amounts; at < raw->amounts + raw->amounts_count; at++) {
        if (at->form == waits && at->amounts[WAIT_IS_OPEN])
            lives[at->thread].call = at->amounts;
        if (at->form == waits && raw->contexts[at->context].module == RAW_BLOCKED)
            lives[at->thread].unplaced = at->amounts;
    }
    return lives;
}

static uint64_t longest_silence(const struct raw *raw)
{
    return silence_of_running(NS_PER_SECOND / MAX(raw->rate, 1));
}

static bool is_alive(const struct raw *raw, const struct life *lives)
{
    for (const struct life *life = lives; life < lives + raw->thread_count; life++)
        if (life->liveness != THREAD_GONE)
            return true;
    return false;
}

/* Otherwise it was at work when it was killed, and its last sign of life is close to its end. */
static bool last_seen_blocking(const struct raw *raw, const struct life *lives)
{
    for (const struct life *life = lives; life < lives + raw->thread_count; life++)
        if (life->state && life->call && life->state[LIFE_SEEN] + longest_silence(raw) >= raw->end)
            return true;
    return false;
}

/* Of a process that was killed while its rank went on. */
static uint64_t end_of_process(const struct raw *raw, const struct life *lives, uint64_t pid)
{
    uint64_t seen = 0;
    for (const struct life *life = lives; life < lives + raw->thread_count; life++)
        if (life->state && life->state[LIFE_PID] == pid)
            seen = MAX(seen, life->state[LIFE_SEEN]);
    return MIN(witnesses_failure_after(raw, seen) ?: seen, raw->end);
}

static void close_life(const struct raw *raw, const struct life *life, uint64_t end)
{
    uint64_t *amounts = life->call ?: life->unplaced;
    uint64_t paused = raw->paused_time - MIN(raw->paused_time, life->state[LIFE_PAUSED]);
    uint64_t start = life->state[LIFE_SEEN] + paused;
    if (!amounts || life->liveness == THREAD_RUNS || end <= start + (life->call ? 0 : longest_silence(raw)))
        return;
    amounts[WAIT_BLOCKED] += end - start;
    amounts[WAIT_UNFINISHED] += end - start;
    amounts[WAIT_COUNT]++;
}

static void close_lives(struct raw *raw, uint32_t waits, struct witnesses *witnesses)
{
    uint64_t now = time_of_day();
    struct life *lives = find_lives(raw, waits, now);
    bool was_killed = !raw->finished && !is_alive(raw, lives);
    if (!raw->finished) {
        uint64_t end = !was_killed                      ? now
                       : last_seen_blocking(raw, lives) ? witnesses_death(witnesses, raw, now)
                                                        : 0;
        raw_prolong(raw, end);
    }
    for (const struct life *life = lives; life < lives + raw->thread_count; life++) {
        if (!life->state)
            continue;
        bool lasted = was_killed || life->liveness != THREAD_GONE;
        close_life(raw, life, lasted ? raw->end : end_of_process(raw, lives, life->state[LIFE_PID]));
    }
    free(lives);
}

void fold_waits(struct raw *raw, struct witnesses *witnesses)
{
    uint32_t waits = form_in(raw, &waits_form);
    if (waits == PROFILE_NONE)
        return;
    close_lives(raw, waits, witnesses);
    fold_idle(raw, waits);
}

static uint32_t metric_of(struct builder *builder, enum wait_column column)
{
    return builder_metric(builder, waits_form.columns[column].name, waits_form.columns[column].unit);
}

void fold_wall_time(struct profile_details *details, const struct raw *raw, struct builder *builder)
{
    if (form_in(raw, &waits_form) == PROFILE_NONE)
        return;
    uint32_t wall_time = builder_metric(builder, "wall_time", "ns");
    uint32_t blocked = metric_of(builder, WAIT_BLOCKED), preempted = metric_of(builder, WAIT_PREEMPTED);
    size_t count = details->value_count;
    details->values = memory_resize(details->values, 2 * count, sizeof *details->values);
    for (size_t i = 0; i < count; i++) {
        struct profile_value value = details->values[i];
        if (value.metric != METRIC_CPU_TIME && value.metric != blocked && value.metric != preempted)
            continue;
        value.metric = wall_time;
        details->values[details->value_count++] = value;
    }
}
