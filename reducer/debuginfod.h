/* Asks the servers in DEBUGINFOD_URLS. The client library, and curl with it, is loaded only now. */
#pragma once

#include "common/error.h"

/* Each returns the path of a copy in the user's cache, to free(), or nullptr. The error is then "" if the
 * servers merely have no such file. */
char *debuginfod_debug_file(const char *build_id, struct error *error);
char *debuginfod_binary(const char *build_id, struct error *error);
char *debuginfod_source(const char *build_id, const char *path, struct error *error);
