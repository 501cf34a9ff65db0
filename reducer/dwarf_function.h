/* What a DWARF entry says of its function: name, place in the source, and how it was compiled. */
#pragma once

#include <elfutils/libdw.h>

#include "reducer/lookup.h"

/* Remembers what it has worked out. Set `lookup`, and zero the rest. */
struct describer {
    struct lookup *lookup;
    struct keymap file_keys, function_keys;
    size_t file_count, function_count;
    const char **files;
    uint32_t *functions;
};

/* A file of the unit's line table as a clean path, absolute if the unit allows. nullptr gives "". */
const char *describe_file(struct describer *describer, Dwarf_Die *unit, const char *file);

/* The file that an attribute such as DW_AT_call_file refers to. nullptr gives "". */
const char *describe_file_attribute(struct describer *describer, Dwarf_Attribute *attribute);

/* The builder's row for a subprogram, which `symbol` covers, or for an inlined copy (symbol nullptr). */
uint32_t describe_function(struct describer *describer, Dwarf_Die *entry, const struct symbol *symbol);

/* The compiler of the entry's unit, with its options if it recorded them; or "". */
const char *describe_compiler(Dwarf_Die *entry);

void describer_free(struct describer *describer);
