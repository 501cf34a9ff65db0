/* Finds our plugin in Slurm's plugstack.conf and the files that it includes. */
#pragma once

#include <time.h>

#include "report/pool.h"

#define PLUGIN_NAME "spank_rankprof.so"

/* Of the first line that names the plugin. */
struct plugstack {
    unsigned lines; /* that name it */
    const char *file, *plugin;
    const char *config;   /* or nullptr */
    const char *stranger; /* an argument that is not ours, or nullptr */
    bool required;
    time_t changed; /* the file */
};

/* Adds to what `found` holds. */
void plugstack_read(struct pool *pool, const char *path, struct plugstack *found);
