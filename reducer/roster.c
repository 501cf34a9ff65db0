#include "reducer/roster.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "common/util.h"
#include "database/memory.h"
#include "database/schema.h"
#include "reducer/steps.h"

static void add_job(struct roster *roster, struct profile_job job)
{
    schema_keep_texts(TABLE_JOB, &job, &roster->texts);
    APPEND(roster->jobs, roster->job_count, job);
}

void roster_add_note(struct roster *roster, const char *node, const char *text)
{
    APPEND(roster->notes, roster->note_count,
           (struct profile_note){pool_text(&roster->texts, node), pool_text(&roster->texts, text)});
}

static uint32_t number_of_node(struct roster *roster, const char *pooled_name)
{
    uint32_t number;
    keymap_add(&roster->node_names, (struct key){(uintptr_t)pooled_name, 0, 0}, &number);
    return number;
}

uint32_t roster_add_node(struct roster *roster, struct profile_node node)
{
    schema_keep_texts(TABLE_NODES, &node, &roster->texts);
    APPEND(roster->nodes, roster->node_count, node);
    return number_of_node(roster, node.name);
}

uint32_t roster_add_step(struct roster *roster, struct profile_step step)
{
    uint32_t number;
    schema_keep_texts(TABLE_STEPS, &step, &roster->texts);
    if (keymap_add(&roster->step_keys, (struct key){(uintptr_t)step.key, 0, 0}, &number))
        APPEND(roster->steps, roster->step_count,
               (struct profile_step){.key = step.key, .label = "", .profile = "", .selection = ""});
    struct profile_step *kept = &roster->steps[number];
    kept->label = greater_text(kept->label, step.label);
    kept->profile = greater_text(kept->profile, step.profile);
    kept->selection = greater_text(kept->selection, step.selection);
    kept->size = MAX(kept->size, step.size);
    kept->by_node |= step.by_node;
    return number;
}

void roster_add_rank(struct roster *roster, const struct profile_rank *rank, uint32_t origin)
{
    struct roster_entry entry = {*rank, origin};
    schema_keep_texts(TABLE_RANKS, &entry.rank, &roster->texts);
    APPEND(roster->entries, roster->entry_count, entry);
}

void roster_add_facts(struct roster *roster, const struct reducer_facts *facts)
{
    if (!facts)
        return;
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    uint64_t now = clock.tv_sec * NS_PER_SECOND + clock.tv_nsec;

    struct profile_job job = facts->job;
    job.recorded = job.recorded ?: now;
    add_job(roster, job);
    for (size_t i = 0; i < facts->node_count; i++) {
        struct profile_node node = facts->nodes[i];
        /* What is expected of a node must not outweigh what the node itself said. */
        if (!node.recorded && !node.missing)
            node.recorded = now;
        roster_add_node(roster, node);
    }
    for (size_t i = 0; i < facts->step_count; i++) {
        const struct profile_step *step = &facts->steps[i];
        roster_add_step(roster, (struct profile_step){step->key, step->label, step->profile, step->selection,
                                                      step->size, .by_node = step->by_node});
    }
    for (size_t i = 0; i < facts->note_count; i++)
        roster_add_note(roster, facts->notes[i].node, facts->notes[i].text);
}

void roster_add_profile(struct roster *roster, const struct profile *profile, uint32_t origin)
{
    uint32_t *nodes = NEW(uint32_t, profile->node_count), *steps = NEW(uint32_t, profile->step_count);
    add_job(roster, profile->job);
    for (size_t i = 0; i < profile->node_count; i++)
        nodes[i] = roster_add_node(roster, profile->nodes[i]);
    for (size_t i = 0; i < profile->step_count; i++)
        steps[i] = roster_add_step(roster, profile->steps[i]);
    for (size_t i = 0; i < profile->note_count; i++)
        roster_add_note(roster, profile->notes[i].node, profile->notes[i].text);
    for (size_t i = 0; i < profile->rank_count; i++) {
        struct profile_rank rank = profile->ranks[i];
        rank.node = nodes[rank.node];
        rank.step = steps[rank.step];
        roster_add_rank(roster, &rank, origin);
    }
    free(nodes);
    free(steps);
}

static void settle_job(struct roster *roster, struct profile *profile)
{
    schema_sort(TABLE_JOB, roster->jobs, roster->job_count);
    schema_keep_texts(TABLE_JOB, &profile->job, &roster->texts);
    for (size_t i = 0; i < roster->job_count; i++)
        schema_update(TABLE_JOB, &profile->job, &roster->jobs[i]);
}

static void settle_notes(struct roster *roster, struct profile *profile)
{
    schema_sort(TABLE_NOTES, roster->notes, roster->note_count);
    for (size_t i = 0; i < roster->note_count; i++)
        if (i == 0 || schema_compare(TABLE_NOTES, &roster->notes[i - 1], &roster->notes[i]) != 0)
            APPEND(profile->notes, profile->note_count, roster->notes[i]);
}

/* Also turns the entries' numbers of nodes into rows. */
static void settle_nodes(struct roster *roster, struct profile *profile)
{
    uint32_t *rows = NEW(uint32_t, roster->node_names.count);
    schema_sort(TABLE_NODES, roster->nodes, roster->node_count);
    for (size_t i = 0; i < roster->node_count; i++) {
        const struct profile_node *record = &roster->nodes[i];
        if (i == 0 || record->name != record[-1].name)
            rows[number_of_node(roster, record->name)] = APPEND(profile->nodes, profile->node_count, *record);
        struct profile_node *node = &profile->nodes[profile->node_count - 1];
        bool missing = node->missing && record->missing;
        schema_update(TABLE_NODES, node, record);
        node->missing = missing;
    }
    for (size_t i = 0; i < roster->entry_count; i++)
        roster->entries[i].rank.node = rows[roster->entries[i].rank.node];
    free(rows);
}

void roster_settle(struct roster *roster, struct profile *profile)
{
    settle_job(roster, profile);
    settle_notes(roster, profile);
    settle_nodes(roster, profile);
    steps_settle(roster, profile);
    free(roster->entries);
    roster->entries = nullptr;
}

void roster_free(struct roster *roster)
{
    text_pool_free(&roster->texts);
    keymap_free(&roster->step_keys);
    keymap_free(&roster->node_names);
    free(roster->jobs);
    free(roster->nodes);
    free(roster->notes);
    free(roster->steps);
    free(roster->entries);
    free(roster->origins);
}
