#include "reducer/inputs.h"

#include "database/reader.h"
#include "reducer/values.h"

struct profile *input_read(struct input *input, struct error *error)
{
    if (stat(input->path, &input->seen) < 0) {
        input->seen = (struct stat){};
        error_errno(error, "cannot open %s", input->path);
        return nullptr;
    }
    struct profile *profile = profile_load(input->path, LOAD_ALL & ~TABLE_BIT(TABLE_CONTEXTS), error);
    if (profile && profile_check_rewritable(profile, error) == 0)
        return profile;
    profile_close(profile);
    return nullptr;
}

bool input_changed(const struct input *input)
{
    struct stat now;
    return stat(input->path, &now) == 0 &&
           (now.st_ino != input->seen.st_ino || now.st_size != input->seen.st_size ||
            now.st_mtim.tv_sec != input->seen.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != input->seen.st_mtim.tv_nsec);
}

static void close_input(struct open_input *open)
{
    if (open->profile)
        translation_end(&open->translation);
    profile_close(open->profile);
    *open = (struct open_input){};
}

static struct open_input *place_of(struct inputs *inputs, const struct input *input)
{
    struct open_input *oldest = inputs->open;
    for (struct open_input *open = inputs->open; open < inputs->open + OPEN_INPUTS; open++) {
        if (open->input == input)
            return open;
        if (open->last_use < oldest->last_use)
            oldest = open;
    }
    close_input(oldest);
    return oldest;
}

static size_t rows_in(const struct profile *profile)
{
    return profile->point_count + profile->metric_count + profile->quantity_count + profile->subject_count;
}

static int open_input(struct open_input *open, struct input *input, struct builder *builder,
                      struct error *error)
{
    struct profile *profile = profile_load(input->path, LOAD_TREE, error);
    if (!profile)
        return -1;
    size_t known = rows_in(&builder->profile);
    *open = (struct open_input){.input = input, .profile = profile};
    translation_begin(&open->translation, profile, builder);
    translate_tree(&open->translation);
    if (input_changed(input) || rows_in(&builder->profile) != known)
        return error_set(error, "%s changed while it was being merged", input->path);
    return 0;
}

int inputs_read_rank(struct inputs *inputs, struct input *input, const struct profile_rank *rank,
                     struct builder *builder, struct profile_details *details, struct error *error)
{
    for (size_t i = 0; i < OPEN_INPUTS; i++)
        if (inputs->open[i].profile && !inputs->open[i].input->ranks_left)
            close_input(&inputs->open[i]);
    struct open_input *open = place_of(inputs, input);
    if (!open->profile && open_input(open, input, builder, error) < 0)
        return -1;
    open->last_use = ++inputs->uses;
    input->ranks_left--;
    if (profile_read_details(open->profile, rank, READ_ALL, details, error) < 0)
        return -1;
    for (struct profile_value *value = details->values; value < details->values + details->value_count;
         value++) {
        value->metric = open->translation.metrics[value->metric];
        value->point = open->translation.points[value->point];
    }
    details->value_count = values_sort(details->values, details->value_count);
    for (struct profile_entry *entry = details->entries; entry < details->entries + details->entry_count;
         entry++) {
        entry->quantity = open->translation.quantities[entry->quantity];
        entry->subject = open->translation.subjects[entry->subject];
    }
    entries_sort(details->entries, details->entry_count);
    for (struct profile_bin *bin = details->bins; bin < details->bins + details->bin_count; bin++)
        if (bin->module != PROFILE_NONE)
            bin->module = open->translation.modules[bin->module];
    return 0;
}

void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < OPEN_INPUTS; i++)
        close_input(&inputs->open[i]);
}
