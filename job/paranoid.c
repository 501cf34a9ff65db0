#include "job/paranoid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/facts.h"
#include "common/files.h"

#define SETTING "/proc/sys/kernel/perf_event_paranoid"
/* Kernel and node-wide events, but no raw tracepoints. */
#define OPEN_LEVEL 0

static int set_level(long level, struct error *error)
{
    FILE *file = fopen(SETTING, "we");
    if (file)
        fprintf(file, "%ld\n", level);
    return !file || fclose(file) != 0 ? error_errno(error, "cannot write " SETTING) : 0;
}

int paranoid_open(const char *id, struct error *error)
{
    char text[2 * FACT_SIZE];
    if (file_read(AT_FDCWD, SETTING, text, sizeof text, error) < 0)
        return -1;
    long level = strtol(text, nullptr, 10);
    if (level <= OPEN_LEVEL)
        return 0;
    int length = snprintf(text, sizeof text, "%ld %s", level, id);
    return file_replace(AT_FDCWD, SAVED_PARANOID, text, (size_t)length, 0600, error) < 0
               ? -1
               : set_level(OPEN_LEVEL, error);
}

int paranoid_restore(const char *spared, struct error *error)
{
    char text[2 * FACT_SIZE], *id;
    if (file_read(AT_FDCWD, SAVED_PARANOID, text, sizeof text, error) < 0)
        return 0;
    long level = strtol(text, &id, 10);
    if (spared && *id && strcmp(id + 1, spared) == 0)
        return 0;
    if (set_level(level, error) < 0)
        return -1;
    unlink(SAVED_PARANOID);
    return 0;
}
