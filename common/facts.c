#include "common/facts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/files.h"
#include "common/util.h"

#define FIELD(member)                                                                                        \
    {.key = #member, .offset = offsetof(struct facts, member), .size = sizeof((struct facts *)0)->member}

/* A field of 8 bytes is a number, and any other is text. */
static const struct field {
    const char *key;
    size_t offset, size;
} fields[] = {
    FIELD(scheduler),
    FIELD(id),
    FIELD(label),
    FIELD(array_id),
    FIELD(array_index),
    FIELD(array_size),
    FIELD(attempt),
    FIELD(submitted),
    FIELD(start),
    FIELD(uid),
    FIELD(gid),
    FIELD(name),
    FIELD(account),
    FIELD(partition),
    FIELD(command),
    FIELD(work_dir),
    FIELD(output),
    FIELD(node_count),
    FIELD(gpus),
    FIELD(allocated_cores),
    FIELD(requested_cores),
    FIELD(node),
    FIELD(node_index),
    FIELD(node_cores),
    FIELD(node_allocation),
    FIELD(node_memory),
    FIELD(why_shared),
    FIELD(ending),
    FIELD(end),
    FIELD(profile),
    FIELD(tag),
    FIELD(results),
    FIELD(array_folder),
    FIELD(by_default),
    FIELD(min_run_time),
};

static const struct field *find_field(const char *item)
{
    size_t length = strcspn(item, "=");
    for (size_t i = 0; item[length] && i < ARRAY_SIZE(fields); i++)
        if (strncmp(fields[i].key, item, length) == 0 && !fields[i].key[length])
            return &fields[i];
    return nullptr;
}

int facts_set(struct facts *facts, const char *item, struct error *error)
{
    const struct field *field = find_field(item);
    if (!field)
        return error_set(error, "'%s' is no KEY=VALUE with a known key", item);
    const char *value = item + strlen(field->key) + 1;
    char *place = (char *)facts + field->offset;
    if (field->size != sizeof(uint64_t)) {
        snprintf(place, field->size, "%s", value);
        return 0;
    }
    if (!*value || value[strspn(value, "0123456789")])
        return error_set(error, "%s must be a number, not '%s'", field->key, value);
    *(uint64_t *)place = strtoull(value, nullptr, 10);
    return 0;
}

void facts_set_command(struct facts *facts, char *const *words)
{
    size_t length = 0, size = sizeof facts->command;
    for (; *words && length < size; words++)
        length += (size_t)snprintf(facts->command + length, size - length, "%s%s", length ? " " : "", *words);
}

char *facts_format(const struct facts *facts, size_t *size)
{
    char *items = nullptr;
    FILE *out = open_memstream(&items, size);
    if (!out)
        return nullptr;
    for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
        const char *place = (const char *)facts + field->offset;
        if (field->size == sizeof(uint64_t))
            fprintf(out, "%s=%" PRIu64 "%c", field->key, *(const uint64_t *)place, '\0');
        else
            fprintf(out, "%s=%s%c", field->key, place, '\0');
    }
    fclose(out);
    return items;
}

int facts_write(const struct facts *facts, int directory_fd, const char *name, struct error *error)
{
    size_t size;
    char *items = facts_format(facts, &size);
    int result = items ? file_replace(directory_fd, name, items, size, 0600, error)
                       : error_errno(error, "cannot write %s", name);
    free(items);
    return result;
}

int facts_read(struct facts *facts, int directory_fd, const char *name, struct error *error)
{
    char items[2 * sizeof *facts];
    ssize_t size = file_read(directory_fd, name, items, sizeof items, error);
    if (size < 0)
        return -1;
    *facts = (struct facts){};
    /* Keys that are not known are skipped: a job can outlast an upgrade. */
    for (const char *item = items; item < items + size; item += strlen(item) + 1)
        if (find_field(item) && facts_set(facts, item, error) < 0)
            return error_prefix(error, "%s is damaged", name);
    return facts->id[0] ? 0 : error_set(error, "%s is damaged: it names no job", name);
}
