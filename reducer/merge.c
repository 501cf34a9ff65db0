/* A merge makes two passes. The first unites the inputs' trees and chooses a record of each rank; the
 * second streams the chosen ranks' details to the output. Resolving is a merge of one input. */
#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "database/writer.h"
#include "reducer/inputs.h"
#include "reducer/listener.h"
#include "reducer/names.h"
#include "reducer/roster.h"
#include "reducer/source.h"

/* How often a merge starts over because an input was replaced under it. */
#define CHANGE_LIMIT 8

#define LEFT_OUT "the part %s was left out: "

enum result { FAILED = -1, DONE, START_OVER };

struct merge {
    const struct reducer_options *options;
    const char *output;
    enum name_scope scope;
    struct inputs inputs;
    const struct input *replaced; /* the input that is also the output, or nullptr */
    int changes;
    struct reducer_outcome outcome;
};

/* What one attempt has built. */
struct attempt {
    struct roster roster;
    struct source_lines sources;
    struct builder builder;
};

static bool same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Leaves the input out from now on, unless that would leave nothing, or lose it: the output may yet be
 * renamed over a finished profile. */
static enum result give_up_on(struct merge *merge, struct input *input, const struct error *error)
{
    if (input == merge->replaced || strcmp(basename(input->path), PROFILE_FILE_NAME) == 0 ||
        merge->outcome.skipped + 1 == merge->inputs.count)
        return FAILED;
    input->fault = memory_format(LEFT_OUT "%s", basename(input->path), error->text);
    merge->outcome.skipped++;
    tell_warning(merge->options, "%s", input->fault);
    return START_OVER;
}

static enum result start_over_after_change(struct merge *merge, const struct input *input,
                                           struct error *error)
{
    error_set(error, "%s keeps changing while it is being merged", input->path);
    return ++merge->changes < CHANGE_LIMIT ? START_OVER : FAILED;
}

static bool is_about_an_input(const struct inputs *inputs, const char *note)
{
    bool found = false;
    for (size_t i = 0; !found && i < inputs->count; i++) {
        char *start = memory_format(LEFT_OUT, basename(inputs->list[i].path));
        found = strncmp(note, start, strlen(start)) == 0;
        free(start);
    }
    return found;
}

/* A part that an earlier merge could not read, as happens on NFS, is now tried again. */
static void drop_old_faults(const struct inputs *inputs, struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->note_count; i++)
        if (*profile->notes[i].node || !is_about_an_input(inputs, profile->notes[i].text))
            profile->notes[kept++] = profile->notes[i];
    profile->note_count = kept;
}

static void gather_profile(struct attempt *attempt, struct builder *united, const struct profile *profile,
                           uint32_t origin)
{
    struct translation translation;
    translation_begin(&translation, profile, united);
    translate_tree(&translation);
    translation_end(&translation);
    roster_add_profile(&attempt->roster, profile, origin);
    source_add_profile(&attempt->sources, profile);
}

static int gather(struct merge *merge, struct attempt *attempt, struct builder *united, struct error *error)
{
    roster_add_facts(&attempt->roster, merge->options->facts);
    for (size_t i = 0; i < merge->inputs.count; i++) {
        struct input *input = &merge->inputs.list[i];
        tell_progress(merge->options, "reading call paths", i, merge->inputs.count);
        input->ranks_left = 0;
        struct profile *profile = input->fault ? nullptr : input_read(input, error);
        if (profile) {
            drop_old_faults(&merge->inputs, profile);
            gather_profile(attempt, united, profile, i);
        } else if (!input->fault && give_up_on(merge, input, error) == FAILED) {
            return -1;
        }
        if (input->fault)
            roster_add_note(&attempt->roster, "", input->fault);
        profile_close(profile);
    }
    roster_settle(&attempt->roster, &attempt->builder.profile);
    return 0;
}

static int build_model(struct merge *merge, struct attempt *attempt, struct error *error)
{
    struct builder united = {};
    int status = gather(merge, attempt, &united, error);
    if (status == 0) {
        names_resolve(&united, merge->scope, merge->options);
        translate_canonically(&united.profile, &attempt->builder);
    }
    builder_free(&united);
    builder_add_contexts(&attempt->builder);
    return status;
}

/* As the parts hold them, however the ranks were dealt out: node by node, and as their raw files are named.
 * Any other order would unpack a chunk for each rank. */
static int compare_by_node(const void *first, const void *second, void *argument)
{
    const struct profile *profile = argument;
    const struct profile_rank *a = &profile->ranks[*(const uint32_t *)first];
    const struct profile_rank *b = &profile->ranks[*(const uint32_t *)second];
    return COMPARE(a->node, b->node) ?: strverscmp(profile->steps[a->step].key, profile->steps[b->step].key) ?: COMPARE(a, b);
}

static enum result copy_rank(struct merge *merge, struct attempt *attempt, struct writer *writer,
                             uint32_t row, struct error *error)
{
    struct profile_rank *rank = &attempt->builder.profile.ranks[row];
    struct input *input = &merge->inputs.list[attempt->roster.origins[row]];
    struct profile_details details;
    if (inputs_read_rank(&merge->inputs, input, rank, &attempt->builder, &details, error) < 0)
        return input_changed(input) ? start_over_after_change(merge, input, error)
                                    : give_up_on(merge, input, error);
    return writer_add_rank(writer, rank, &details, error) < 0 ? FAILED : DONE;
}

static enum result copy_ranks(struct merge *merge, struct attempt *attempt, struct writer *writer,
                              struct error *error)
{
    struct profile *profile = &attempt->builder.profile;
    uint32_t *order = memory_sequence(profile->rank_count);
    qsort_r(order, profile->rank_count, sizeof *order, compare_by_node, profile);
    for (size_t row = 0; row < profile->rank_count; row++)
        merge->inputs.list[attempt->roster.origins[row]].ranks_left++;
    enum result result = DONE;
    for (size_t i = 0; result == DONE && i < profile->rank_count; i++) {
        tell_progress(merge->options, "merging ranks", i, profile->rank_count);
        result = copy_rank(merge, attempt, writer, order[i], error);
    }
    inputs_close(&merge->inputs);
    free(order);
    return result;
}

static enum result write_output(struct merge *merge, struct attempt *attempt, struct error *error)
{
    struct profile *profile = &attempt->builder.profile;
    struct writer *writer = writer_begin(merge->output, error);
    if (!writer)
        return FAILED;
    writer_add_statistics(writer, profile);
    enum result result = copy_ranks(merge, attempt, writer, error);
    if (result == DONE) {
        names_describe_modules(profile);
        /* Nobody asked for the site's records, so they hold no source. */
        if (merge->options->keep_source && !profile->job.by_default)
            source_add_hot_lines(&attempt->sources, profile, writer_point_shares(writer), merge->options);
        source_settle(&attempt->sources, profile);
        /* Another merge may have added to the output since it was read. */
        if (merge->replaced && input_changed(merge->replaced))
            result = start_over_after_change(merge, merge->replaced, error);
    }
    if (result != DONE) {
        writer_abandon(writer);
        return result;
    }
    merge->outcome.ranks = profile->rank_count;
    return writer_commit(writer, profile, error) < 0 ? FAILED : DONE;
}

static int run_merge(struct merge *merge, const char *const *paths, size_t count, struct error *error)
{
    merge->inputs.list = NEW(struct input, count);
    merge->inputs.count = count;
    for (size_t i = 0; i < count; i++) {
        merge->inputs.list[i].path = paths[i];
        if (same_file(paths[i], merge->output))
            merge->replaced = &merge->inputs.list[i];
    }
    enum result result = START_OVER;
    while (result == START_OVER) {
        struct attempt attempt = {};
        result = build_model(merge, &attempt, error) < 0 ? FAILED : write_output(merge, &attempt, error);
        builder_free(&attempt.builder);
        source_free(&attempt.sources);
        roster_free(&attempt.roster);
    }
    for (size_t i = 0; i < count; i++)
        free(merge->inputs.list[i].fault);
    free(merge->inputs.list);
    return result;
}

int reducer_merge(const char *const *inputs, size_t input_count, const char *output,
                  const struct reducer_options *options, struct reducer_outcome *outcome, struct error *error)
{
    struct merge merge = {.options = options, .output = output, .scope = NAME_UNNAMED};
    if (run_merge(&merge, inputs, input_count, error) < 0)
        return -1;
    if (outcome)
        *outcome = merge.outcome;
    return 0;
}

int reducer_resolve(const char *path, const struct reducer_options *options, struct error *error)
{
    /* Through a link, it is the file that is to be replaced. */
    char *file = realpath(path, nullptr);
    if (!file)
        return error_errno(error, "cannot open %s", path);
    struct merge merge = {.options = options, .output = file, .scope = NAME_ALL};
    int status = run_merge(&merge, &merge.output, 1, error);
    free(file);
    return status;
}
