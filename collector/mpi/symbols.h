/* What a name means to a piece of code, had we not defined it. NEXT cannot tell: MPI may be loaded late and
 * privately, and two plugins may each bring an MPI or a stub of their own. */
#pragma once

#include "collector/sys.h"

struct object {
    uintptr_t start, size;
    const char *path; /* "" for the program, and nullptr for generated code */
};

/* The loaded file that holds an address, or else its page. */
struct object symbols_object_at(const void *address);

/* As `user` would find it. nullptr if nothing defines it. */
void *symbols_find(const struct object *user, const char *name);

/* In a library, or in those that it needs. */
void *symbols_find_in(const struct object *library, const char *name);

/* What `wanted` means to the library that has this definition of `name`. */
void *symbols_find_behind(const char *name, const void *definition, const char *wanted);

/* Keeps the library that holds an address from being unloaded. */
void symbols_keep(const void *address);
