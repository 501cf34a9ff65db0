#include "reducer/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

#include "database/memory.h"
#include "reducer/readable.h"

struct lookup_address *lookup_from(const struct lookup *lookup, uint64_t address)
{
    size_t low = 0, high = lookup->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lookup->addresses[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return lookup->addresses + low;
}

uint32_t lookup_plain_function(struct lookup *lookup, const struct lookup_address *at)
{
    char *name = at->symbol.name ? readable_name(at->symbol.name, lookup->is_fortran)
                                 : memory_format("%s+0x%" PRIx64, lookup->module->name, at->function_start);
    uint32_t row = builder_function(
        &lookup->builder,
        (struct profile_function){.name = name, .kind = at->symbol.name ? FUNCTION_NAMED : FUNCTION_UNNAMED});
    free(name);
    return row;
}
