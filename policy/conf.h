/* Reads a file in libconfuse's syntax, the site's or a user's. */
#pragma once

#include <confuse.h>
#include <stddef.h>

#include "common/error.h"

#define CONF_SIZE_MAX (1 << 20)

/* The whole of a regular file as a string to free. */
char *conf_read(int fd, const char *path, struct error *error);

/* Changes the text. An error begins with "PATH:LINE: ". Free the result with cfg_free. */
cfg_t *conf_parse(cfg_opt_t *options, char *text, const char *path, struct error *error);
