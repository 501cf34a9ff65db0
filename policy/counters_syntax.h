/* The keys of a `counters` section, each checked while its line is still known. */
#pragma once

#include <confuse.h>

/* For the table of a file's keys. */
cfg_opt_t counters_section(void);
