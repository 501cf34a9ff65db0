/* Holds a few raw files at a time, so a node's ranks cost no more memory than their distinct call paths.
 * The next few are read meanwhile. */
#include <string.h>
#include <sys/param.h>

#include "common/files.h"
#include "database/background.h"
#include "database/writer.h"
#include "reducer/fold_heap.h"
#include "reducer/fold_rank.h"
#include "reducer/fold_wallclock.h"
#include "reducer/listener.h"
#include "reducer/names.h"
#include "reducer/roster.h"

#define BATCH_FILES 16
/* Contexts and values. */
#define BATCH_RECORDS 20000

struct batch {
    int spool_fd;
    const struct listing *listing;
    int end; /* in the listing */
    size_t count;
    struct read_file {
        struct raw *raw; /* or nullptr */
        struct error damage;
    } files[BATCH_FILES];
};

struct fold {
    const struct reducer_options *options;
    const char *host;
    uint32_t node;
    struct roster roster;
    struct builder builder;
    struct writer *writer;
    struct witnesses witnesses;
    size_t skipped;
};

static uint32_t add_step(struct fold *fold, const struct task *task)
{
    const struct reducer_facts *facts = fold->options->facts;
    struct profile_step step = {.key = task->step, .size = MAX(task->size, task->rank + 1)};
    bool listed = false;
    for (size_t i = 0; facts && !listed && i < facts->step_count; i++)
        listed = facts->steps[i].key && strcmp(facts->steps[i].key, task->step) == 0;
    if (facts && !listed) {
        step.selection = facts->selection;
        step.by_node = facts->by_node;
    }
    return roster_add_step(&fold->roster, step);
}

static void leave_out(struct fold *fold, struct error *damage)
{
    error_prefix(damage, "a raw file was left out");
    roster_add_note(&fold->roster, fold->host, damage->text);
    tell_warning(fold->options, "%s", damage->text);
    fold->skipped++;
}

static int fold_file(struct fold *fold, struct raw *raw, struct error *error)
{
    for (const struct raw_entry *entry = raw->entries; entry < raw->entries + raw->entry_count; entry++)
        if (strcmp(raw->forms[entry->form].ledger, RAW_NOTES) == 0)
            roster_add_note(&fold->roster, fold->host, entry->name);
    fold_waits(raw, &fold->witnesses);
    struct folded_rank folded;
    fold_rank(&folded, raw, &fold->builder);
    folded.rank.node = fold->node;
    folded.rank.step = add_step(fold, &raw->task);
    int status = writer_add_rank(fold->writer, &folded.rank, &folded.details, error);
    roster_add_rank(&fold->roster, &folded.rank, 0);
    folded_rank_free(&folded);
    return status;
}

static void *read_batch(void *argument)
{
    struct batch *batch = argument;
    size_t records = 0;
    while (batch->end < batch->listing->count && batch->count < BATCH_FILES && records < BATCH_RECORDS) {
        const char *name = LISTING_NAME(*batch->listing, batch->end);
        batch->end++;
        if (!has_suffix(name, RAW_SUFFIX))
            continue;
        struct read_file *file = &batch->files[batch->count++];
        file->raw = raw_read(batch->spool_fd, name, &file->damage);
        if (file->raw)
            fold_heap(file->raw);
        records += file->raw ? file->raw->context_count + file->raw->value_count : 0;
    }
    return nullptr;
}

static int fold_batch(struct fold *fold, struct batch *batch, struct error *error)
{
    int status = 0;
    for (struct read_file *file = batch->files; file < batch->files + batch->count; file++) {
        if (!file->raw)
            leave_out(fold, &file->damage);
        else if (status == 0)
            status = fold_file(fold, file->raw, error);
        raw_free(file->raw);
    }
    batch->count = 0;
    return status;
}

static int fold_spool(struct fold *fold, int spool_fd, struct error *error)
{
    struct listing listing;
    if (listing_read(&listing, spool_fd, ".") < 0)
        return error_errno(error, "cannot list the raw files of %s", fold->host);
    struct batch batches[2] = {{spool_fd, &listing, .count = 0}, {spool_fd, &listing, .count = 0}};
    int status = 0;
    read_batch(&batches[0]);
    tell_progress(fold->options, "folding raw files", 0, listing.count);
    for (int turn = 0; batches[turn].count; turn = !turn) {
        struct background reader = {};
        batches[!turn].end = batches[turn].end;
        if (status == 0 && batches[turn].end < listing.count)
            background_start(&reader, read_batch, &batches[!turn]);
        status |= fold_batch(fold, &batches[turn], error);
        background_wait(&reader);
        tell_progress(fold->options, "folding raw files", batches[turn].end, listing.count);
    }
    listing_free(&listing);
    return status;
}

static int publish(struct fold *fold, struct error *error)
{
    names_resolve(&fold->builder, NAME_NODE_LOCAL, fold->options);
    names_describe_modules(&fold->builder.profile);
    builder_add_contexts(&fold->builder);
    roster_settle(&fold->roster, &fold->builder.profile);
    return writer_commit(fold->writer, &fold->builder.profile, error);
}

int reducer_fold(int spool_fd, const char *host, const char *output, const struct reducer_options *options,
                 struct reducer_outcome *outcome, struct error *error)
{
    struct fold fold = {.options = options, .host = host, .writer = writer_begin(output, error)};
    if (!fold.writer)
        return -1;
    fold.witnesses =
        (struct witnesses){spool_fd, options->facts ? &options->facts->job : nullptr, .count = 0};
    builder_add_cpu_time(&fold.builder);
    roster_add_facts(&fold.roster, options->facts);
    fold.node = roster_add_node(&fold.roster, (struct profile_node){.name = host});

    int status = fold_spool(&fold, spool_fd, error);
    if (status == 0)
        status = publish(&fold, error);
    else
        writer_abandon(fold.writer);
    if (status == 0 && outcome)
        *outcome = (struct reducer_outcome){fold.builder.profile.rank_count, fold.skipped};
    builder_free(&fold.builder);
    roster_free(&fold.roster);
    witnesses_free(&fold.witnesses);
    return status;
}
