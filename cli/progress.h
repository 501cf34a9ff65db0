/* Shows on a terminal what long work is being done. Work that ends within half a second shows nothing, and
 * neither does any when standard error is no terminal. */
#pragma once

#include <stddef.h>

/* `work` is a constant such as "reading the profile". Begins, or renames what has begun. */
void progress_begin(const char *work);

/* Optional, and cheap enough to call for every item, from any thread. */
void progress_count(size_t done, size_t total);

/* Clears the line. Call it before printing; cli_say and its like do. */
void progress_end(void);
