/* Counter sets: the site's, and behind them those of etc/counters.conf, which is built in. */
#pragma once

#include <confuse.h>

#include "common/spec.h"

/* Checks what can be known only when all of a file's sets are read. An error begins with "PATH:LINE: ". */
int counters_check(cfg_t *site, const char *path, struct error *error);

/* Fills in spec->counted from spec->counter_sets. site may be nullptr. */
int counters_expand(cfg_t *site, struct spec *spec, struct error *error);
