#include "report/pauses.h"

#include <math.h>
#include <sys/param.h>

#include "common/raw.h"
#include "common/util.h"

/* Of the longest measured time. Less would not make an imbalance. */
#define ALIKE_SHARE 0.1

struct gathered {
    struct pauses pauses;
    uint64_t start, end;
    double longest_life, least_paused, most_paused;
    unsigned common_reasons;
};

static struct gathered nothing_gathered(void)
{
    return (struct gathered){.pauses.least = INFINITY,
                             .start = UINT64_MAX,
                             .least_paused = INFINITY,
                             .common_reasons = RAW_PAUSED};
}

static void gather(struct gathered *all, const struct profile_rank *rank)
{
    all->start = MIN(all->start, rank->start);
    all->end = MAX(all->end, rank->end);
    all->longest_life = fmax(all->longest_life, span_seconds(rank->start, rank->end));
    all->least_paused = fmin(all->least_paused, to_seconds(rank->paused_time));
    all->most_paused = fmax(all->most_paused, to_seconds(rank->paused_time));
    all->common_reasons &= rank->paused_by;
    all->pauses.reasons |= rank->paused_by & RAW_PAUSED;
    all->pauses.least = fmin(all->pauses.least, measured_seconds(rank));
    all->pauses.most = fmax(all->pauses.most, measured_seconds(rank));
    all->pauses.cpu_time += to_seconds(rank->paused_cpu_time);
}

static struct pauses conclude(const struct gathered *all)
{
    struct pauses pauses = all->pauses;
    pauses.measured = pauses.span = span_seconds(all->start, all->end);
    pauses.are_alike = true;
    if (!pauses.reasons || all->longest_life == 0)
        return pauses;
    /* Ranks start and end a little apart, and a like share of that counts. */
    pauses.measured = pauses.most * pauses.span / all->longest_life;
    /* Ranks that all pause around the same code differ by their real imbalance. */
    bool differ_in_kind = all->common_reasons != pauses.reasons || (pauses.least == 0 && pauses.most > 0);
    pauses.are_alike = !differ_in_kind || all->most_paused - all->least_paused <= ALIKE_SHARE * pauses.most;
    return pauses;
}

struct pauses pauses_of(const struct profile_rank *const *ranks, size_t count)
{
    struct gathered all = nothing_gathered();
    for (size_t i = 0; i < count; i++)
        gather(&all, ranks[i]);
    return conclude(&all);
}

struct pauses pauses_of_step(const struct profile *profile, const struct profile_step *step)
{
    struct gathered all = nothing_gathered();
    for (size_t i = 0; i < step->rank_count; i++)
        gather(&all, &profile->ranks[step->first_rank + i]);
    return conclude(&all);
}

double pauses_excess_of(const struct pauses *pauses, const struct profile_rank *rank)
{
    if (!rank->paused_time)
        return 0;
    /* A rank that has ended leaves its core idle, unless it ended in a pause. */
    double unmeasured = pauses->measured - measured_seconds(rank);
    if (!(rank->paused_by & RAW_PAUSED_AT_END))
        unmeasured = fmin(unmeasured, to_seconds(rank->paused_time) - (pauses->span - pauses->measured));
    return fmax(unmeasured, 0);
}

static const char *say_reasons(struct pool *pool, unsigned reasons)
{
    static const struct {
        unsigned reason;
        const char *words;
    } known[] = {
        {RAW_PAUSED_AT_START, "the profile"},        {RAW_PAUSED_BY_DELAY, "delay="},
        {RAW_PAUSED_BY_DURATION, "duration="},       {RAW_PAUSED_BY_PROGRAM, "the program"},
        {RAW_PAUSED_BY_COMMAND, "'rankprof pause'"},
    };
    const char *text = "";
    for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
        if (!(reasons & known[i].reason))
            continue;
        reasons &= ~known[i].reason;
        text = pool_printf(pool, "%s%s%s", text, !*text ? "" : reasons ? ", " : " and ", known[i].words);
    }
    return text;
}

const char *pauses_note(struct pool *pool, const struct pauses *pauses)
{
    const char *note =
        pool_printf(pool, "paused by %s for %s of %s; %s of CPU time from then is left out",
                    say_reasons(pool, pauses->reasons), say_seconds(pauses->span - pauses->measured).text,
                    say_seconds(pauses->span).text, say_seconds(pauses->cpu_time).text);
    if (pauses->are_alike)
        return note;
    return pool_printf(
        pool,
        "%s paused some ranks more than others: they were measured for %s to %s of %s, so they are "
        "not compared; %s of CPU time is left out",
        say_reasons(pool, pauses->reasons), say_seconds(pauses->least).text, say_seconds(pauses->most).text,
        say_seconds(pauses->span).text, say_seconds(pauses->cpu_time).text);
}

const char *pauses_verdict(struct pool *pool, const struct pauses *pauses)
{
    const char *why = pauses->reasons & RAW_PAUSED_BY_COMMAND ? "'rankprof pause' held from its start"
                      : pauses->reasons & RAW_PAUSED_AT_START
                          ? "it began paused and was not resumed, by the program or by 'rankprof resume'"
                      : pauses->reasons & RAW_PAUSED_BY_PROGRAM
                          ? "the program paused within the delay= and was not measured again"
                          : "the delay= is longer than that";
    return pool_printf(pool, "Nothing was measured in %s: %s.", say_seconds(pauses->span).text, why);
}
