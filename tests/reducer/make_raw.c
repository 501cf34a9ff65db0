/* make_raw: writes raw files as the JSON on standard input describes them; see spools.py. */
#include <err.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "tests/reducer/raw_writer.h"

static uint64_t field(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static uint64_t item(const json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

static const char *text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static void add_module(struct raw *raw, const json_t *given)
{
    struct raw_module module = {text(given, "path"), .file_size = field(given, "size"),
                                .file_mtime = field(given, "mtime")};
    const json_t *build_id = json_object_get(given, "build_id");
    for (; module.build_id_size < json_array_size(build_id); module.build_id_size++)
        module.build_id[module.build_id_size] = item(build_id, module.build_id_size);
    APPEND(raw->modules, raw->module_count, module);
}

static uint32_t add_frames(struct raw *raw, const json_t *given)
{
    uint32_t context = RAW_NO_PARENT;
    size_t i;
    const json_t *frame;
    json_array_foreach (json_object_get(given, "frames"), i, frame)
        context = APPEND(raw->contexts, raw->context_count,
                         (struct raw_context){context, item(frame, 0), item(frame, 1)});
    return context;
}

static void add_sample(struct raw *raw, const json_t *sample)
{
    uint32_t context = add_frames(raw, sample), thread = field(sample, "thread");
    APPEND(raw->values, raw->value_count, (struct raw_value){context, thread, field(sample, "time")});
    while (raw->thread_count <= thread)
        APPEND(raw->threads, raw->thread_count, (struct raw_thread){.cpu_count = 2});
    raw->threads[thread].samples++;
}

static void add_track(struct raw *raw, const json_t *given)
{
    struct raw_track track = {item(given, 0), item(given, 1), item(given, 2), item(given, 3), {}};
    for (size_t i = 0; i < RAW_BINS; i++)
        track.cpu_time[i] = item(json_array_get(given, 4), i);
    APPEND(raw->tracks, raw->track_count, track);
}

static void add_form(struct raw *raw, const json_t *given)
{
    struct raw_form form = {};
    snprintf(form.ledger, sizeof form.ledger, "%s", text(given, "ledger"));
    size_t i;
    const json_t *column;
    json_array_foreach (json_object_get(given, "columns"), i, column) {
        snprintf(form.columns[i].name, sizeof form.columns[i].name, "%s", json_string_value(column));
        strcpy(form.columns[i].unit, "count");
    }
    APPEND(raw->forms, raw->form_count, form);
}

/* At a call path if it has frames, and otherwise an entry. */
static void add_amounts(struct raw *raw, const json_t *given)
{
    struct raw_entry entry = {
        field(given, "form"), field(given, "thread"), text(given, "name"), field(given, "number"), {}};
    struct raw_amounts amounts = {entry.form, add_frames(raw, given), entry.thread, {}};
    for (size_t i = 0; i < RAW_COLUMNS; i++)
        entry.amounts[i] = amounts.amounts[i] = item(json_object_get(given, "amounts"), i);
    if (amounts.context == RAW_NO_PARENT)
        APPEND(raw->entries, raw->entry_count, entry);
    else
        APPEND(raw->amounts, raw->amounts_count, amounts);
}

static void write_one(const json_t *given)
{
    struct raw raw = {
        .task = {.rank = field(given, "rank"), .size = field(given, "size")},
        .rate = RATE_DEFAULT,
        .finished = true,
        .start = field(given, "start"),
        .end = field(given, "end"),
        .max_rss = field(given, "max_rss"),
        .processes = 1,
        .cpus = {3},
    };
    snprintf(raw.task.step, sizeof raw.task.step, "%s", text(given, "step"));
    size_t i;
    const json_t *part;
    json_array_foreach (json_object_get(given, "modules"), i, part)
        add_module(&raw, part);
    json_array_foreach (json_object_get(given, "samples"), i, part)
        add_sample(&raw, part);
    json_array_foreach (json_object_get(given, "tracks"), i, part)
        add_track(&raw, part);
    json_array_foreach (json_object_get(given, "busy"), i, part)
        APPEND(raw.busy, raw.busy_count, (struct raw_busy){item(part, 0), item(part, 1)});
    json_array_foreach (json_object_get(given, "forms"), i, part)
        add_form(&raw, part);
    json_array_foreach (json_object_get(given, "amounts"), i, part)
        add_amounts(&raw, part);
    raw.program = raw.modules ? raw.modules->path : "";
    raw_write(&raw, text(given, "file"));
    free(raw.modules);
    free(raw.contexts);
    free(raw.values);
    free(raw.threads);
    free(raw.tracks);
    free(raw.busy);
    free(raw.forms);
    free(raw.amounts);
    free(raw.entries);
}

int main(void)
{
    json_error_t error;
    json_t *files = json_loadf(stdin, 0, &error), *file;
    if (!files)
        errx(EXIT_FAILURE, "%s", error.text);
    size_t i;
    json_array_foreach (files, i, file)
        write_one(file);
    json_decref(files);
    return EXIT_SUCCESS;
}
