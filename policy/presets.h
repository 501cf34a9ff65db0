/* Saved profiles: the site's, and behind them the user's own. */
#pragma once

#include <confuse.h>
#include <sys/types.h>

#include "policy/decide.h"

#define NO_USER POLICY_USER_UNKNOWN

/* The `preset` section, for the table of a file's keys. */
cfg_opt_t presets_section(void);

/* site may be nullptr. The user's file is opened only for an item that nothing else explains. Counter
 * sets are looked up too. */
int presets_parse(cfg_t *site, uid_t user, const char *text, struct spec *spec, struct error *error);
