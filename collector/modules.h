/* Which loaded file an address belongs to. Safe in the signal handler: it reads the loader's list
 * without the loader's lock, by copies that cannot fault. Only modules that samples meet are examined. */
#pragma once

#include <stdint.h>

#include "common/activity.h"

#define MODULE_MAX 1024

struct module {
    uintptr_t start, end; /* start is 0 in a free entry */
    uintptr_t code_start, code_end;
    uintptr_t bias;
    uintptr_t unwind_index; /* .eh_frame_hdr, or 0 */
    uint64_t fingerprint;   /* tells it from another module loaded at the same place */
    uint32_t record;        /* in the arena; 0 when that had no room */
    enum activity activity;
    bool is_ours; /* the collector or a probe */
    bool may_go;  /* it came after the program's start, and so can be unloaded */
};

extern struct module modules[MODULE_MAX];

/* glibc's _dl_find_object, which takes no lock; nullptr before glibc 2.35. */
extern int (*modules_ask_loader)(uintptr_t address, void *answer);

void modules_init(uintptr_t program_headers);

/* Whether the code at an address that is in use on this thread's stack is still this module's. libc
 * unloads some modules without dlclose, and so do libraries that bind past our wrapper. */
bool modules_holds(const struct module *module, uintptr_t address);

/* The arena's record of the executable, or 0. */
uint32_t modules_program(void);

enum module_search { MODULE_FOUND, MODULE_NONE, MODULE_UNKNOWN };

/* The caller holds the gate: shared to find; exclusive to discover, when the answer was unknown. */
enum module_search modules_find(uintptr_t address, const struct module **found);
void modules_discover(uintptr_t address);

/* Drops the modules that are gone, telling `forget` of each first. Needs the gate exclusively. */
void modules_drop_unloaded(void (*forget)(const struct module *));
