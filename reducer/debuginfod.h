/* Asks the servers in DEBUGINFOD_URLS. The client library, and curl with it, is loaded only now. */
#pragma once

enum debuginfod_file { DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_BINARY };

/* Returns the path of a copy in the user's cache, to free(), or NULL. */
char *debuginfod_fetch(const char *build_id, enum debuginfod_file kind);
