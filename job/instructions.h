/* What a profile means for the environment of a task, under a scheduler or not. */
#pragma once

#include <stddef.h>

#include "common/spec.h"

/* Holds the paths of all the collector's libraries. */
#define PRELOAD_SIZE ((PROBES_MAX + 1) * PATH_MAX)

/* The file names of the libraries that the analyses need, without ".so", in the order of preloading. The last
 * is the collector proper. Returns how many. */
size_t instructions_libraries(unsigned analyses, const char *names[PROBES_MAX + 1]);

/* Their paths as FOLDER/NAME then SUFFIX, joined for LD_PRELOAD. Fails when one cannot be read. */
int instructions_preload(char preload[PRELOAD_SIZE], unsigned analyses, const char *folder,
                         const char *suffix, struct error *error);

/* Calls `set` for each variable that follows from the profile and this node, until it fails. It may run a
 * program on what the user typed, so call it as the job's user. */
typedef int instruction_setter(void *target, const char *name, const char *value);
int instructions_give(const struct spec *spec, instruction_setter *set, void *target);
