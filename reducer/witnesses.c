#include "reducer/witnesses.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "collector/wallclock/forms.h"
#include "common/files.h"
#include "common/util.h"
#include "database/memory.h"
#include "reducer/fold_ledgers.h"

static const struct raw_form failures_form = FAILURES_FORM;

/* The job was seen to move on: a step began, or a command failed. */
struct sighting {
    struct task task;
    uint64_t instant;
};

/* Its id alone may be another process's by now, or one on another host. */
static bool maps_raw_file(const struct raw *raw, uint64_t pid, uint64_t tid)
{
    char path[64], ending[sizeof raw->task.step + 32], *line = nullptr;
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/task/%" PRIu64 "/maps", pid, tid);
    snprintf(ending, sizeof ending, "/%s.%u" RAW_SUFFIX "\n", raw->task.step, raw->task.rank);
    FILE *maps = fopen(path, "re");
    bool found = false;
    for (size_t size = 0; maps && !found && getline(&line, &size, maps) > 0;)
        found = has_suffix(line, ending);
    free(line);
    if (maps)
        fclose(maps);
    return found;
}

enum liveness witnesses_look(const struct raw *raw, uint64_t pid, uint64_t tid)
{
    char path[64], text[1024];
    struct error ignored;
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/task/%" PRIu64 "/stat", pid, tid);
    if (file_read(AT_FDCWD, path, text, sizeof text, &ignored) <= 0 || !maps_raw_file(raw, pid, tid))
        return THREAD_GONE;
    const char *state = strrchr(text, ')');
    return state && strncmp(state, ") R", 3) == 0 ? THREAD_RUNS : THREAD_SLEEPS;
}

uint64_t witnesses_failure_after(const struct raw *raw, uint64_t instant)
{
    uint32_t form = form_in(raw, &failures_form);
    uint64_t first = 0;
    for (const struct raw_entry *entry = raw->entries; entry < raw->entries + raw->entry_count; entry++)
        if (entry->form == form && entry->amounts[0] > instant && (!first || entry->amounts[0] < first))
            first = entry->amounts[0];
    return first;
}

static void add_sightings(struct witnesses *witnesses, const struct raw *raw)
{
    uint32_t form = form_in(raw, &failures_form);
    APPEND(witnesses->sightings, witnesses->count, (struct sighting){raw->task, raw->start});
    for (const struct raw_entry *entry = raw->entries; entry < raw->entries + raw->entry_count; entry++)
        if (entry->form == form)
            APPEND(witnesses->sightings, witnesses->count, (struct sighting){raw->task, entry->amounts[0]});
}

/* The fold itself reports what cannot be read. */
static void read_sightings(struct witnesses *witnesses)
{
    struct listing listing;
    listing_read(&listing, witnesses->spool_fd, ".");
    for (int i = 0; i < listing.count; i++) {
        const char *name = LISTING_NAME(listing, i);
        struct error ignored;
        struct raw *raw =
            has_suffix(name, RAW_SUFFIX) ? raw_read(witnesses->spool_fd, name, &ignored) : nullptr;
        if (raw)
            add_sightings(witnesses, raw);
        raw_free(raw);
    }
    listing_free(&listing);
    witnesses->are_read = true;
}

/* A job's script that ended by itself may have gone on for long, out of this node's sight. */
static uint64_t end_of_job(const struct profile_job *job, uint64_t now)
{
    if (!job || !job->end)
        return 0;
    const char *ending = job->ending ?: "";
    bool was_ended = *ending && strcmp(ending, "completed") != 0 && !strstr(ending, "exit status");
    /* It is known to the second, and the fold follows it closely. */
    return was_ended || !job->scheduler || !*job->scheduler ? MIN(now, job->end + NS_PER_SECOND) : 0;
}

uint64_t witnesses_death(struct witnesses *witnesses, const struct raw *raw, uint64_t now)
{
    if (!witnesses->are_read)
        read_sightings(witnesses);
    uint64_t death = end_of_job(witnesses->job, now);
    for (size_t i = 0; i < witnesses->count; i++) {
        const struct sighting *sighting = &witnesses->sightings[i];
        if (sighting->instant > raw->end && sighting->instant <= (death ?: now) &&
            strcmp(sighting->task.step, raw->task.step) != 0)
            death = sighting->instant;
    }
    return death;
}

void witnesses_free(struct witnesses *witnesses)
{
    free(witnesses->sightings);
}
