#include "report/quality.h"

#include <math.h>
#include <string.h>

#include "common/event_list.h"
#include "common/rankset.h"
#include "common/raw.h"
#include "report/keys.h"
#include "report/usage.h"
#include "report/work.h"

#define NAMES_SHOWN 3
/* A module's problem is told when it leaves this much of the total without names. */
#define UNNAMED_SHARE 0.005
#define NOTABLE_OVERHEAD 0.05

const char *say_ranks(struct pool *pool, const uint32_t *ranks, size_t count)
{
    char set[40];
    rankset_format(set, sizeof set, ranks, count);
    if (strstr(set, "..."))
        return pool_printf(pool, "%s ranks (%s)", say_count(count).text, set);
    return pool_printf(pool, "rank%s %s", plural(count), set);
}

__attribute__((format(printf, 3, 4))) static void add_gap(struct pool *pool, struct quality *quality,
                                                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *gap = pool_vprintf(pool, format, arguments);
    va_end(arguments);
    *POOL_APPEND(pool, quality->gaps, quality->gap_count) = gap;
}

struct name_list {
    const char *text;
    size_t count;
};

static void list_name(struct pool *pool, struct name_list *list, const char *name)
{
    if (list->count++ < NAMES_SHOWN)
        list->text = list->text ? pool_printf(pool, "%s, %s", list->text, name) : name;
}

static const char *say_list(struct pool *pool, const struct name_list *list)
{
    if (list->count <= NAMES_SHOWN)
        return list->text;
    return pool_printf(pool, "%s and %s more", list->text, say_count(list->count - NAMES_SHOWN).text);
}

static void add_missing_nodes(struct pool *pool, const struct profile *profile, struct quality *quality)
{
    struct name_list missing = {};
    for (size_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].missing)
            list_name(pool, &missing, profile->nodes[i].name);
    if (missing.count)
        add_gap(pool, quality, "node%s %s %s missing: no data came from there", plural(missing.count),
                say_list(pool, &missing), missing.count == 1 ? "is" : "are");
}

enum notes { NOTES_GENERAL, NOTES_UNCOUNTED, NOTES_UNCOUNTED_BRIEFLY };

/* A thousand nodes with one complaint make one line. */
static void add_notes(struct pool *pool, const struct profile *profile, enum notes which,
                      struct quality *quality)
{
    struct keys texts = {.pool = pool};
    struct name_list *nodes = POOL_NEW(pool, struct name_list, profile->note_count);
    for (const struct profile_note *note = profile->notes; note < profile->notes + profile->note_count;
         note++) {
        const char *text = note->text, *rest = strstr(text, NOTE_CONSEQUENCE);
        if ((strncmp(text, NOTE_UNCOUNTED, strlen(NOTE_UNCOUNTED)) != 0) != (which == NOTES_GENERAL))
            continue;
        if (rest && which == NOTES_UNCOUNTED_BRIEFLY)
            text = pool_printf(pool, "%.*s", (int)(rest - text), text);
        uint32_t number = keys_number(&texts, (struct key){.text = text});
        if (*note->node)
            list_name(pool, &nodes[number], note->node);
    }
    for (size_t i = 0; i < texts.count; i++)
        if (nodes[i].count)
            add_gap(pool, quality, "on %s: %s", say_list(pool, &nodes[i]), texts.keys[i].text);
        else
            add_gap(pool, quality, "%s", texts.keys[i].text);
}

static void add_absent_ranks(struct scope *scope, struct quality *quality)
{
    const struct profile_step *step = scope->step;
    struct pool *pool = scope->pool;
    if (step->lost_count)
        add_gap(pool, quality, "%s left no data, and %s not in the statistics",
                say_ranks(pool, &scope->profile->lost[step->first_lost], step->lost_count),
                step->lost_count == 1 ? "is" : "are");
    if (step_is_complete(step) || (step->lost_count && step->rank_count + step->lost_count >= step->size))
        return;
    uint32_t *ranks = POOL_NEW(pool, uint32_t, step->rank_count);
    for (uint32_t i = 0; i < step->rank_count; i++)
        ranks[i] = scope->profile->ranks[step->first_rank + i].rank;
    add_gap(pool, quality, "only %s%s %s measured, so there are no efficiencies",
            say_ranks(pool, ranks, step->rank_count),
            step->size ? pool_printf(pool, " of %s", say_count(step->size).text) : "",
            step->rank_count == 1 ? "was" : "were");
}

/* Those that have the trouble, or with none given, that did not finish. nullptr for none. */
static const char *say_troubled(struct scope *scope, uint32_t trouble)
{
    uint32_t *ranks = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < scope->rank_count; i++)
        if (trouble ? scope->ranks[i]->troubles & trouble : !scope->ranks[i]->finished)
            *POOL_APPEND(scope->pool, ranks, count) = scope->ranks[i]->rank;
    return count ? say_ranks(scope->pool, ranks, count) : nullptr;
}

static void add_troubles(struct scope *scope, struct quality *quality)
{
    uint32_t all = 0;
    for (size_t i = 0; i < scope->rank_count; i++)
        all |= scope->ranks[i]->troubles;
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (all & bit)
            add_gap(scope->pool, quality, "%s: %s", say_troubled(scope, bit),
                    raw_trouble_text(bit) ?: "measuring met a fault that this version does not know");
    const char *unfinished = say_troubled(scope, 0);
    if (unfinished && !strcmp(scope->profile->job.ending, "running"))
        add_gap(scope->pool, quality, "the job is still running; this is what was measured so far");
    else if (unfinished && !strcmp(scope->profile->job.ending, "completed"))
        add_gap(scope->pool, quality,
                "%s: killed, or became a static or setuid program; no time after that is measured",
                unfinished);
    else if (unfinished)
        add_gap(scope->pool, quality, "%s did not exit normally; all up to the last sample is here",
                unfinished);
}

static double measure_naming(struct scope *scope, struct quality *quality)
{
    const struct profile *profile = scope->profile;
    double *unnamed = POOL_NEW(scope->pool, double, profile->module_count), named = 0, sampled = 0;
    for (uint32_t i = 0; i < profile->context_count; i++) {
        const struct profile_function *function = function_of(profile, i);
        bool is_placed = function->kind != FUNCTION_UNSAMPLED && function->kind != FUNCTION_BLOCKED;
        bool is_named = function->kind == FUNCTION_NAMED || function->kind == FUNCTION_OVERHEAD;
        sampled += is_placed ? scope->exclusive[i] : 0;
        named += is_named ? scope->exclusive[i] : 0;
        if (function->kind == FUNCTION_UNNAMED && function->module != PROFILE_NONE)
            unnamed[function->module] += scope->exclusive[i];
    }
    struct name_list stripped = {};
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct profile_module *module = &profile->modules[i];
        if (*module->problem && unnamed[i] > UNNAMED_SHARE * sampled)
            add_gap(scope->pool, quality, "%s has no names: %s", module->name, module->problem);
        else if (unnamed[i] > 10 * UNNAMED_SHARE * sampled)
            list_name(scope->pool, &stripped, module->name);
    }
    if (stripped.count)
        add_gap(scope->pool, quality,
                "%s %s stripped; for names, install or build debug symbols and run 'rankprof resolve'",
                say_list(scope->pool, &stripped), stripped.count == 1 ? "is" : "are");
    return share_of(named, sampled);
}

static void measure_overhead(struct scope *scope, struct quality *quality)
{
    const struct work *work = nullptr;
    for (uint32_t i = 0; i < scope->profile->context_count; i++) {
        if (function_of(scope->profile, i)->kind != FUNCTION_OVERHEAD)
            continue;
        work = work ?: work_of_contexts(scope->pool, scope->profile);
        /* MPI's own calls are mostly those that it spins on, where ours cost the job nothing. */
        quality->overhead += work[i].kind == WORK_MPI ? 0 : scope->exclusive[i];
    }
    if (quality->overhead > NOTABLE_OVERHEAD * scope->total && quality->samples >= 2 / NOTABLE_OVERHEAD)
        add_gap(scope->pool, quality,
                "%s is <rankprof> itself, which slows code that makes very many short calls",
                say_share(quality->overhead / scope->total).text);
}

static void add_surroundings(struct scope *scope, struct quality *quality)
{
    const struct profile *profile = scope->profile;
    struct name_list shared = {};
    for (size_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].shared)
            list_name(scope->pool, &shared, profile->nodes[i].name);
    if (job_has_gpus(profile))
        add_gap(scope->pool, quality,
                "the job has GPUs: device time is not measured, so idle CPUs are not judged");
    if (shared.count)
        add_gap(scope->pool, quality, "node%s %s %s shared, so other jobs may have slowed this one",
                plural(shared.count), say_list(scope->pool, &shared), shared.count == 1 ? "was" : "were");
}

struct quality quality_of_empty(struct pool *pool, const struct profile *profile)
{
    struct quality quality = {.sampled = NAN, .unwound = NAN, .named = NAN, .rate = NAN, .asked_rate = NAN};
    add_missing_nodes(pool, profile, &quality);
    add_notes(pool, profile, NOTES_GENERAL, &quality);
    return quality;
}

void quality_add_uncounted(const struct scope *scope, bool briefly, struct quality *quality)
{
    add_notes(scope->pool, scope->profile, briefly ? NOTES_UNCOUNTED_BRIEFLY : NOTES_UNCOUNTED, quality);
}

struct quality quality_of(struct scope *scope)
{
    struct quality quality = quality_of_empty(scope->pool, scope->profile);
    double cpu_time = 0, sampled = 0, truncated = 0;
    for (size_t i = 0; i < scope->rank_count; i++) {
        const struct profile_rank *rank = scope->ranks[i];
        cpu_time += to_seconds(rank->cpu_time);
        sampled += span_seconds(rank->unsampled_time, rank->cpu_time);
        truncated += to_seconds(rank->truncated_time);
        quality.samples += (double)rank->samples;
        quality.asked_rate = fmax(quality.asked_rate, rank->rate);
    }
    quality.sampled = share_of(sampled, cpu_time);
    quality.unwound = share_of(sampled - truncated, sampled);
    quality.rate = share_of(quality.samples, sampled);
    struct pauses pauses = pauses_of(scope->ranks, scope->rank_count);
    if (pauses.reasons)
        add_gap(scope->pool, &quality, "%s", pauses_note(scope->pool, &pauses));
    add_absent_ranks(scope, &quality);
    add_troubles(scope, &quality);
    add_surroundings(scope, &quality);
    measure_overhead(scope, &quality);
    quality.named = measure_naming(scope, &quality);
    return quality;
}

const char *quality_line(struct pool *pool, const struct quality *quality)
{
    if (!(quality->sampled > 0))
        return "none of the CPU time was sampled";
    bool fell_short = quality->rate < 0.9 * quality->asked_rate && quality->samples >= 50;
    return pool_printf(
        pool, "%s of CPU time sampled, %s unwound to the root, %s named; %s sample%s at %s Hz%s",
        say_share(quality->sampled).text, say_share(quality->unwound).text,
        say_share(isnan(quality->named) ? 0 : quality->named).text, say_count(quality->samples).text,
        plural(quality->samples), say_count(quality->rate).text,
        fell_short ? pool_printf(pool, " (%s asked)", say_count(quality->asked_rate).text) : "");
}
