/* Runs in the collector's signal handler. */
#include "common/activity.h"

#include <stddef.h>

#include "common/task.h"
#include "common/util.h"

static const struct {
    const char *prefix;
    enum activity activity;
} libraries[] = {
    {"libmpi.", ACTIVITY_MPI},       {"libmpi_", ACTIVITY_MPI},      {"libmpich", ACTIVITY_MPI},
    {"libmpifort", ACTIVITY_MPI},    {"libmpicxx", ACTIVITY_MPI},    {"libgomp.", ACTIVITY_OPENMP},
    {"libgomp-", ACTIVITY_OPENMP},   {"libomp.", ACTIVITY_OPENMP},   {"libiomp5.", ACTIVITY_OPENMP},
    {"libcraymp.", ACTIVITY_OPENMP}, {"libnvomp.", ACTIVITY_OPENMP}, {"libomp-", ACTIVITY_OPENMP},
    {"libiomp5-", ACTIVITY_OPENMP},
};

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return !*prefix;
}

static const char *file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

bool activity_is_ours(const char *path)
{
    return starts_with(file_name(path), COLLECTOR_NAME);
}

enum activity activity_of_module(const char *path)
{
    const char *name = file_name(path);
    for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
        if (starts_with(name, libraries[i].prefix))
            return libraries[i].activity;
    return ACTIVITY_COMPUTE;
}
