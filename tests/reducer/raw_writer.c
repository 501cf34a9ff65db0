#include "tests/reducer/raw_writer.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/raw_format.h"
#include "database/memory.h"

struct image {
    char *bytes;
    size_t size;
    struct raw_file_header *header;
    uint32_t *modules, *slots; /* the link to each one's record */
};

static void *at(const struct image *image, uint32_t link)
{
    return image->bytes + link;
}

static uint32_t add_record(struct image *image, size_t size, size_t alignment)
{
    uint32_t link = roundup(image->size, alignment);
    image->size = link + size;
    return link;
}

/* Readers only walk a map, so a list will do for one. */
static struct raw_file_node *add_node(struct image *image, uint32_t *map, uint64_t key)
{
    uint32_t link = add_record(image, sizeof(struct raw_file_node), 8);
    struct raw_file_node *node = at(image, link);
    *node = (struct raw_file_node){.key = key, .siblings = {*map}, .time = 0};
    *map = link;
    return node;
}

static void add_modules(struct image *image, const struct raw *raw)
{
    for (size_t i = 0; i < raw->module_count; i++) {
        const struct raw_module *module = &raw->modules[i];
        size_t path_size = strlen(module->path) + 1;
        image->modules[i] =
            add_record(image, sizeof(struct raw_file_module) + path_size, RAW_RECORD_ALIGNMENT);
        struct raw_file_module *record = at(image, image->modules[i]);
        *record = (struct raw_file_module){.file_size = module->file_size,
                                           .file_mtime = module->file_mtime,
                                           .build_id_size = module->build_id_size};
        memcpy(record->build_id, module->build_id, sizeof record->build_id);
        memcpy(record->path, module->path, path_size);
        add_node(image, &image->header->modules, i + 1)->link = image->modules[i];
        if (strcmp(module->path, raw->program) == 0)
            image->header->first_program = image->modules[i];
    }
}

static void add_threads(struct image *image, const struct raw *raw)
{
    struct raw_file_slot *previous = nullptr;
    for (size_t i = 0; i < raw->thread_count; i++) {
        const struct raw_thread *thread = &raw->threads[i];
        image->slots[i] = previous
                              ? previous->next = add_record(image, sizeof *previous, RAW_RECORD_ALIGNMENT)
                              : offsetof(struct raw_file_header, first_slot);
        previous = at(image, image->slots[i]);
        *previous = (struct raw_file_slot){.samples = thread->samples,
                                           .preemptions = thread->preemptions,
                                           .cpu_count = thread->cpu_count,
                                           .first_cpu = thread->first_cpu};
    }
}

static uint64_t key_of(const struct image *image, uint32_t module, uint64_t address)
{
    if (module == RAW_TRUNCATED || module == RAW_ANONYMOUS)
        return RAW_PATH_KEY(module == RAW_TRUNCATED ? RAW_OWNER_TRUNCATED : RAW_OWNER_ANONYMOUS, address);
    return RAW_PATH_KEY(image->modules[module] / RAW_RECORD_ALIGNMENT, address);
}

static void add_track(struct image *image, const struct raw_track *track)
{
    struct raw_file_slot *slot = at(image, image->slots[track->thread]);
    struct raw_file_node *node =
        add_node(image, &slot->tracks, key_of(image, track->module, track->activity));
    node->link = add_record(image, sizeof(struct raw_file_track), 8);
    struct raw_file_track *record = at(image, node->link);
    record->widenings = track->shift - RAW_MIN_SHIFT;
    memcpy(record->times[record->widenings % 2], track->cpu_time, sizeof track->cpu_time);
}

static uint32_t add_amounts(struct image *image, const struct raw_form *form, const uint64_t *amounts)
{
    size_t size = raw_form_width(form) * sizeof *amounts;
    uint32_t link = add_record(image, size, 8);
    memcpy(at(image, link), amounts, size);
    return link;
}

static void add_ledgers(struct image *image, const struct raw *raw)
{
    for (size_t i = 0; i < raw->form_count; i++) {
        image->header->forms[i] = add_record(image, sizeof *raw->forms, 8);
        memcpy(at(image, image->header->forms[i]), &raw->forms[i], sizeof *raw->forms);
    }
    for (size_t i = 0; i < raw->entry_count; i++) {
        const struct raw_entry *entry = &raw->entries[i];
        struct raw_file_node *node = add_node(image, &image->header->entries, i + 1);
        node->link = add_record(image, sizeof(struct raw_file_entry), 8);
        *(struct raw_file_entry *)at(image, node->link) =
            (struct raw_file_entry){entry->form, image->slots[entry->thread], entry->number};
        add_amounts(image, &raw->forms[entry->form], entry->amounts);
        size_t size = strlen(entry->name) + 1;
        memcpy(at(image, add_record(image, size, 8)), entry->name, size);
    }
}

static void add_paths(struct image *image, const struct raw *raw)
{
    uint32_t **callees = NEW(uint32_t *, raw->context_count);
    for (size_t i = 0; i < raw->context_count; i++) {
        const struct raw_context *context = &raw->contexts[i];
        uint32_t *map = context->parent == RAW_NO_PARENT ? &image->header->paths : callees[context->parent];
        if (context->module != RAW_UNSAMPLED)
            callees[i] = &add_node(image, map, key_of(image, context->module, context->address))->link;
    }
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++) {
        uint32_t slot = image->slots[value->thread];
        if (callees[value->context])
            add_node(image, callees[value->context], RAW_PATH_KEY(RAW_OWNER_SLOT, slot))->time =
                value->cpu_time;
        else
            ((struct raw_file_slot *)at(image, slot))->unsampled += value->cpu_time;
    }
    for (const struct raw_amounts *given = raw->amounts; given < raw->amounts + raw->amounts_count; given++) {
        uint64_t key =
            RAW_PATH_KEY(RAW_OWNER_AMOUNTS, (uint64_t)given->form << 32 | image->slots[given->thread]);
        struct raw_file_node *node = add_node(image, callees[given->context], key);
        node->link = add_amounts(image, &raw->forms[given->form], given->amounts);
    }
    free(callees);
}

static void add_header(struct image *image, const struct raw *raw)
{
    image->header = at(image, add_record(image, sizeof *image->header, 1));
    *image->header = (struct raw_file_header){
        .magic = RAW_MAGIC,
        .rate = raw->rate,
        .troubles = raw->troubles,
        .analyses = raw->analyses,
        .task = raw->task,
        .finished = raw->finished,
        .start = raw->start,
        .end = raw->end,
        .kernel_time = raw->kernel_time,
        .max_rss = raw->max_rss,
        .processes = raw->processes,
        .threads_started = raw->threads_started,
    };
    memcpy(image->header->cpus, raw->cpus, sizeof raw->cpus);
}

void raw_write(const struct raw *raw, const char *path)
{
    size_t nodes =
        raw->context_count + raw->value_count + raw->track_count + raw->busy_count + 4 * raw->amounts_count;
    size_t records = 1 + raw->module_count + raw->thread_count + raw->form_count + raw->entry_count;
    struct image image = {
        .bytes =
            NEW(char, nodes * sizeof(struct raw_file_node) +
                          raw->track_count * sizeof(struct raw_file_track) + records * 2 * RAW_PATH_SIZE),
        .modules = NEW(uint32_t, raw->module_count),
        .slots = NEW(uint32_t, raw->thread_count),
    };
    add_header(&image, raw);
    add_modules(&image, raw);
    add_threads(&image, raw);
    add_paths(&image, raw);
    add_ledgers(&image, raw);
    for (size_t i = 0; i < raw->track_count; i++)
        add_track(&image, &raw->tracks[i]);
    for (size_t i = 0; i < raw->busy_count; i++)
        add_node(&image, &image.header->busy, raw->busy[i].cores)->time = raw->busy[i].elapsed;
    image.header->allocated = image.size - sizeof *image.header;

    FILE *file = fopen(path, "we");
    if (!file || fwrite(image.bytes, image.size, 1, file) != 1 || fclose(file) != 0)
        err(EXIT_FAILURE, "cannot write %s", path);
    free(image.bytes);
    free(image.modules);
    free(image.slots);
}
