/* Finds the functions that the wrappers stand before. Unlike NEXT, it copes with a lookup that allocates, and
 * with a C++ library that is not there yet. */
#pragma once

#include "collector/memory/functions.h"
#include "collector/sys.h"

extern void *binding_functions[HEAP_FUNCTION_COUNT] __attribute__((visibility("hidden")));

extern bool binding_bypasses_operators __attribute__((visibility("hidden")));

void *binding_find(enum heap_function function);

static inline void *binding_next(enum heap_function function)
{
    void *next = LOAD(&binding_functions[function]);
    return __builtin_expect(next != nullptr, 1) ? next : binding_find(function);
}

/* An operator that is not the allocator's own gets its memory from malloc, where it is counted, and may hand
 * out pieces of it that are freed past us. */
static inline bool binding_is_bypassed(enum heap_function function)
{
    return is_operator(function) && binding_bypasses_operators;
}

/* Finds them all, and takes the wrappers of those that the program lacks out of its sight. */
void binding_complete(void);

/* Whether the allocator is a sanitizer's, which must see its true callers. */
bool binding_is_sanitizers(void);
