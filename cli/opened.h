/* The profile that a user named by its results folder, its file or its job id. */
#pragma once

#include "job/locate.h"
#include "report/pool.h"

struct opened {
    struct profile *profile; /* nullptr for an array's folder, whose elements are in `located` */
    struct located located;
    struct report_settings settings;
    struct pool *pool;
};

/* Shows progress. With `redacted`, see report/redact.h. On failure there is nothing to close. */
int opened_open(struct opened *opened, const char *what, bool redacted, struct error *error);

/* The same, but it refuses an array's folder. */
int opened_open_one(struct opened *opened, const char *what, bool redacted, struct error *error);

void opened_close(struct opened *opened);
