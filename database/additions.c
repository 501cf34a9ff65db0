#include "database/additions.h"

#include <stdlib.h>
#include <string.h>

#include "database/memory.h"

struct search {
    const char *prefix;        /* of the group's members: "" or ending in a slash */
    const struct table *table; /* that the group is, or nullptr for one that holds tables */
    char **found;
};

static const struct table *table_named(const char *path)
{
    for (const struct table *table = schema; table < schema + TABLE_COUNT; table++)
        if (strcmp(table->name, path) == 0)
            return table;
    return nullptr;
}

static herr_t visit(hid_t group, const char *name, const H5L_info_t *, void *argument)
{
    const struct search *search = argument;
    for (size_t i = 0; search->table && i < search->table->column_count; i++)
        if (strcmp(search->table->columns[i].name, name) == 0)
            return H5_ITER_CONT;

    char *path = memory_format("%s%s", search->prefix, name);
    const struct table *table = table_named(path);
    if (!table && strcmp(path, READY_GROUP) != 0) {
        *search->found = path;
        return H5_ITER_STOP;
    }
    char *prefix = memory_format("%s/", path);
    H5Literate_by_name(group, name, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, visit,
                       &(struct search){prefix, table, search->found}, H5P_DEFAULT);
    free(prefix);
    free(path);
    return *search->found ? H5_ITER_STOP : H5_ITER_CONT;
}

char *additions_find(hid_t file)
{
    char *found = nullptr;
    H5Literate(file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, visit, &(struct search){"", nullptr, &found});
    return found;
}
