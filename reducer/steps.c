#include "reducer/steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/rankset.h"
#include "database/memory.h"

/* A larger size comes from a stray variable, and is no reason to list millions of lost ranks. */
#define STEP_SIZE_LIMIT (1 << 24)

/* Processes that started apart can claim one rank of one step, as spawned ranks do. They are
 * different measurements, so each later one goes to a repeat of the step. */
struct draft {
    struct profile_step step;
    uint32_t repeat;
    uint32_t number; /* before sorting */
};

struct drafts {
    struct draft *list;
    size_t count;
};

static int compare_identity(const struct profile_rank *a, const struct profile_rank *b)
{
    return COMPARE(a->step, b->step) ?: COMPARE(a->rank, b->rank) ?: COMPARE(a->start, b->start) ?: COMPARE(a->node, b->node);
}

/* Among records of one rank, the last seen comes first. */
static int compare_entries(const void *first, const void *second)
{
    const struct roster_entry *x = first, *y = second;
    const struct profile_rank *a = &x->rank, *b = &y->rank;
    return compare_identity(a, b) ?: COMPARE(b->samples, a->samples) ?: COMPARE(b->cpu_time, a->cpu_time)
        ?: COMPARE(b->end, a->end) ?: COMPARE(b->finished, a->finished) ?: COMPARE(b->max_rss, a->max_rss)
        ?: COMPARE(x->origin, y->origin);
}

static uint32_t draft_of(struct drafts *drafts, struct keymap *numbers, const struct roster *roster,
                         uint32_t step, uint32_t repeat)
{
    uint32_t number;
    if (keymap_add(numbers, (struct key){step, repeat, 0}, &number))
        APPEND(drafts->list, drafts->count, (struct draft){roster->steps[step], repeat, number});
    return number;
}

static void count_rank(struct profile_step *step, const struct profile_rank *rank)
{
    step->start = step->rank_count++ ? MIN(step->start, rank->start) : rank->start;
    step->end = MAX(step->end, rank->end);
}

/* Leaves one entry for each rank, whose step is the number of a draft. */
static struct drafts drop_older_records(struct roster *roster)
{
    struct drafts drafts = {.list = memory_grow(nullptr, 0, sizeof *drafts.list)};
    struct keymap numbers = {};
    for (size_t i = 0; i < roster->step_count; i++)
        if (roster->steps[i].size)
            draft_of(&drafts, &numbers, roster, i, 0);
    if (roster->entry_count)
        qsort(roster->entries, roster->entry_count, sizeof *roster->entries, compare_entries);

    struct profile_rank previous = {.step = PROFILE_NONE};
    size_t kept = 0;
    for (uint32_t i = 0, repeat = 0; i < roster->entry_count; i++) {
        struct roster_entry entry = roster->entries[i];
        if (compare_identity(&entry.rank, &previous) == 0)
            continue;
        repeat = entry.rank.step == previous.step && entry.rank.rank == previous.rank ? repeat + 1 : 0;
        previous = entry.rank;
        entry.rank.step = draft_of(&drafts, &numbers, roster, entry.rank.step, repeat);
        count_rank(&drafts.list[entry.rank.step].step, &entry.rank);
        roster->entries[kept++] = entry;
    }
    roster->entry_count = kept;
    keymap_free(&numbers);
    return drafts;
}

static int compare_drafts(const void *first, const void *second)
{
    const struct draft *a = first, *b = second;
    return COMPARE(!a->step.rank_count, !b->step.rank_count) ?: COMPARE(a->step.start, b->step.start)
        ?: strverscmp(a->step.key, b->step.key) ?: COMPARE(a->repeat, b->repeat);
}

/* The entries are in order of rank within each draft, and stay so. */
static void place_ranks(struct roster *roster, struct drafts *drafts, struct profile *profile)
{
    uint32_t *row_of_draft = NEW(uint32_t, drafts->count), *placed = NEW(uint32_t, drafts->count);
    for (size_t i = 0; i < drafts->count; i++) {
        row_of_draft[drafts->list[i].number] = i;
        drafts->list[i].step.first_rank = profile->rank_count;
        profile->rank_count += drafts->list[i].step.rank_count;
    }
    profile->ranks = NEW(struct profile_rank, profile->rank_count);
    roster->origins = NEW(uint32_t, profile->rank_count);
    for (size_t i = 0; i < roster->entry_count; i++) {
        uint32_t step = row_of_draft[roster->entries[i].rank.step];
        size_t row = drafts->list[step].step.first_rank + placed[step]++;
        profile->ranks[row] = roster->entries[i].rank;
        profile->ranks[row].step = step;
        roster->origins[row] = roster->entries[i].origin;
    }
    free(row_of_draft);
    free(placed);
}

static void sum_up(struct profile_step *step, const struct profile_rank *ranks)
{
    struct keymap programs = {};
    unsigned __int128 total = 0, *times = NEW(unsigned __int128, step->rank_count), most = 0;
    step->program = "";
    for (const struct profile_rank *rank = ranks; rank < ranks + step->rank_count; rank++) {
        uint32_t program;
        keymap_add(&programs, (struct key){(uintptr_t)rank->program, 0, 0}, &program);
        total += rank->cpu_time;
        times[program] += rank->cpu_time;
        if (times[program] > most || !*step->program) {
            most = times[program];
            step->program = rank->program;
        }
    }
    step->cpu_time = (double)total;
    free(times);
    keymap_free(&programs);
}

static void list_lost(struct profile_step *step, const struct profile_rank *ranks, struct profile *profile)
{
    const struct profile_rank *end = ranks + step->rank_count;
    for (uint32_t rank = 0; rank < step->size; rank++) {
        if (ranks < end && ranks->rank == rank)
            ranks++;
        else if (rankset_contains(step->selection, rank))
            APPEND(profile->lost, profile->lost_count, rank);
    }
    step->lost_count = profile->lost_count - step->first_lost;
}

/* A launcher's step has a key such as "mpirun-1767225600.000000001-4711". Returns the length of the
 * launcher's name, or 0 for another kind of key. */
static int launcher_length(const char *key)
{
    int name_end = 0, end = 0;
    (void)sscanf(key, "%*[^-]%n-%*[0-9].%*[0-9]-%*[0-9]%n", &name_end, &end);
    return end && !key[end] ? name_end : 0;
}

struct namer {
    struct text_pool *texts;
    struct keymap stems, taken;
    uint32_t *uses; /* of each stem */
};

static const char *name_step(struct namer *namer, const struct profile_step *step)
{
    int launcher = *step->label ? 0 : launcher_length(step->key);
    const char *stem = launcher       ? pool_bytes(namer->texts, step->key, launcher)
                       : *step->label ? step->label
                                      : step->key;
    uint32_t number;
    keymap_add(&namer->stems, (struct key){(uintptr_t)stem, launcher, 0}, &number);
    for (uint32_t *use = &namer->uses[number];;) {
        char *text = memory_format("%s%c%u", stem, launcher ? '-' : '#', ++*use);
        const char *name = launcher || *use > 1 ? pool_text(namer->texts, text) : stem;
        free(text);
        if (keymap_add(&namer->taken, (struct key){(uintptr_t)name, 0, 0}, &number))
            return name;
    }
}

void steps_settle(struct roster *roster, struct profile *profile)
{
    struct drafts drafts = drop_older_records(roster);
    qsort(drafts.list, drafts.count, sizeof *drafts.list, compare_drafts);
    place_ranks(roster, &drafts, profile);

    struct namer namer = {.texts = &roster->texts, .uses = NEW(uint32_t, drafts.count)};
    for (size_t i = 0; i < drafts.count; i++) {
        struct profile_step step = drafts.list[i].step;
        step.name = name_step(&namer, &step);
        sum_up(&step, profile->ranks + step.first_rank);
        step.first_lost = profile->lost_count;
        if (!drafts.list[i].repeat && !step.by_node && step.size <= STEP_SIZE_LIMIT)
            list_lost(&step, profile->ranks + step.first_rank, profile);
        APPEND(profile->steps, profile->step_count, step);
    }
    keymap_free(&namer.stems);
    keymap_free(&namer.taken);
    free(namer.uses);
    free(drafts.list);
}
