/* Reads a loaded module's ELF headers, and records in the arena which file it came from. Safe in the
 * signal handler, also while the module is being unloaded. */
#pragma once

#include <link.h>

#include "collector/modules.h"

bool module_file_describe(struct module *module, uintptr_t start, const struct link_map *entry);

/* A hash of the headers at start, where linkers put the build id too; 0 when they are not mapped. */
uint64_t module_file_fingerprint(uintptr_t start, bool is_mapped);
