/* Reads the dynamic tables of loaded files. Unlike dlsym it sees files in local scopes, does not allocate,
 * and does not wait for a dlopen, whose constructors may be waiting for this very thread. */
#pragma once

#include <link.h>
#include <stdint.h>

struct loaded {
    const char *path;
    uintptr_t bias;
    const ElfW(Dyn) * dynamic; /* or nullptr */
    uintptr_t start, end;      /* 0 unless it comes from loaded_describe */
};

struct loaded loaded_describe(const struct dl_phdr_info *info);

static inline bool loaded_holds(const struct loaded *file, uintptr_t address)
{
    return address - file->start < file->end - file->start;
}

/* Whether it is the collector or a probe. */
bool loaded_is_ours(const struct loaded *file);

/* Whether the last part of its path begins with `prefix`. */
bool loaded_is_named(const struct loaded *file, const char *prefix);

/* A function that the file defines in that version or in none; nullptr if there is no such. With no
 * `version`, the default one. */
void *loaded_function(const struct loaded *file, const char *name, const char *version);

/* Whether the file names `library` among those that it needs. */
bool loaded_needs(const struct loaded *file, const struct loaded *library);

/* A symbol that a file takes from others. */
struct import {
    const char *name;
    uintptr_t address; /* that the file has for it now */
    size_t number;
};

/* The version that the file asks for, or nullptr. */
const char *loaded_version_of(const struct loaded *file, const struct import *import);

/* Calls `visit` until one call returns true. Returns whether one did. */
typedef bool import_visitor(void *argument, const struct import *import);
bool loaded_each_import(const struct loaded *file, import_visitor *visit, void *argument);
