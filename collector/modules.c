/* Runs in the signal handler. */
#include "collector/modules.h"

#include <link.h>

#include "collector/arena.h"
#include "collector/module_file.h"

#define LIST_MAX 65536

struct module modules[MODULE_MAX];
int (*modules_ask_loader)(uintptr_t address, void *answer);
static size_t module_count, lasting_count;
static uintptr_t program_start;

/* Stretches that hold no module's code, as generated code asks again at every sample. They stand
 * while the loader's list ends as it did: it appends what it loads. */
static struct {
    struct gap {
        uintptr_t start, end;
    } gaps[8];
    unsigned count;
    uintptr_t last_address;
    struct link_map last;
} vacant;

void modules_init(uintptr_t program_headers)
{
    program_start = program_headers & -sys_page_size;
    /* The loader puts itself after the last library that it knew of when it started the program. Those
     * that follow it may or may not have come by dlopen in a constructor. */
    size_t count = 0;
    for (const struct link_map *entry = _r_debug.r_map; entry && !lasting_count; entry = entry->l_next)
        if (++count && entry->l_addr == _r_debug.r_ldbase)
            lasting_count = count;
}

uint32_t modules_program(void)
{
    static uint32_t record;
    struct module program;
    if (!LOAD(&record) && module_file_describe(&program, program_start, _r_debug.r_map))
        STORE(&record, program.record);
    return LOAD(&record);
}

static bool list_is_unchanged(void)
{
    struct link_map last;
    return vacant.count && sys_peek(&last, vacant.last_address, sizeof last) &&
           memcmp(&last, &vacant.last, sizeof last) == 0;
}

static bool is_loaded(const struct module *module)
{
    return !module->may_go || module_file_fingerprint(module->start, false) == module->fingerprint;
}

bool modules_holds(const struct module *module, uintptr_t address)
{
    struct {
        uint64_t flags, start, end, rest[13];
    } answer;
    uintptr_t start = module->start;
    bool is_mapped = modules_ask_loader && modules_ask_loader(address, &answer) == 0 && answer.start == start;
    return start && module_file_fingerprint(start, is_mapped) == module->fingerprint;
}

enum module_search modules_find(uintptr_t address, const struct module **found)
{
    for (const struct module *module = modules; module < modules + module_count; module++) {
        if (module->start && address >= module->start && address < module->end) {
            if (!is_loaded(module))
                return MODULE_UNKNOWN;
            *found = module;
            return address >= module->code_start && address < module->code_end ? MODULE_FOUND : MODULE_NONE;
        }
    }
    for (unsigned i = 0; i < MIN(vacant.count, ARRAY_SIZE(vacant.gaps)); i++)
        if (address >= vacant.gaps[i].start && address < vacant.gaps[i].end)
            return list_is_unchanged() ? MODULE_NONE : MODULE_UNKNOWN;
    return MODULE_UNKNOWN;
}

/* Finds the module that starts last before the address, and where the next one starts. */
static bool search_list(uintptr_t address, struct link_map *nearest, size_t *place, struct gap *around)
{
    *around = (struct gap){0, UINTPTR_MAX};
    uintptr_t next = (uintptr_t)_r_debug.r_map;
    for (size_t count = 0; next; count++) {
        struct link_map entry;
        if (count == LIST_MAX || !sys_peek(&entry, next, sizeof entry))
            return false;
        uintptr_t start = count == 0 ? program_start : entry.l_addr;
        if (start > address) {
            around->end = MIN(around->end, start);
        } else if (start > around->start) {
            around->start = start;
            *nearest = entry;
            *place = count;
        }
        vacant.last_address = next;
        vacant.last = entry;
        next = (uintptr_t)entry.l_next;
    }
    return true;
}

static void add_module(const struct module *added)
{
    size_t place = module_count;
    for (size_t i = 0; i < module_count; i++) {
        if (modules[i].start == added->start)
            return;
        if (!modules[i].start)
            place = i;
    }
    if (place < MODULE_MAX) {
        modules[place] = *added;
        module_count = MAX(module_count, place + 1);
    }
}

void modules_discover(uintptr_t address)
{
    if (!list_is_unchanged())
        vacant.count = 0;
    struct link_map nearest;
    struct gap around;
    size_t place = 0;
    if (!search_list(address, &nearest, &place, &around)) {
        vacant.count = 0;
        return;
    }
    struct module module;
    if (around.start && module_file_describe(&module, around.start, &nearest)) {
        module.may_go = place >= lasting_count;
        add_module(&module);
        around.start = module.end;
    }
    if (address >= around.start)
        vacant.gaps[vacant.count++ % ARRAY_SIZE(vacant.gaps)] = around;
}

void modules_drop_unloaded(void (*forget)(const struct module *))
{
    for (struct module *module = modules; module < modules + module_count; module++) {
        if (module->start && !is_loaded(module)) {
            forget(module);
            module->start = 0;
            vacant.count = 0;
        }
    }
}
