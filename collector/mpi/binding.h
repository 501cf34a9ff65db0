/* Where the calls that one loaded file makes of one function go, and whether they are measured. */
#pragma once

#include "collector/mpi/library.h"

enum spelling { SPELLED_MPI, SPELLED_PMPI, SPELLED_FORTRAN, SPELLED_F08, SPELLING_COUNT };

struct binding {
    uintptr_t start, size; /* of the calling code */
    const struct binding *next;
    void *target;      /* the next definition: a tool's or MPI's; nullptr if there is none */
    const void *shown; /* in call paths */
    bool is_known;     /* the process is measured, and this is the MPI that was recognised */
    bool is_counted;   /* also, the caller is not that MPI itself */
    bool is_narrowed;  /* the target is the older twin, with 32-bit counts */
};

extern const struct binding *bindings[FUNCTION_COUNT][SPELLING_COUNT] __attribute__((visibility("hidden")));

/* Returns `spare` if it is not to be kept. */
const struct binding *binding_make(unsigned function, enum spelling spelling, const char *symbol,
                                   uintptr_t caller, struct binding *spare);

static inline const struct binding *binding_find(unsigned function, enum spelling spelling, uintptr_t caller)
{
    const struct binding *binding = LOAD(&bindings[function][spelling]);
    while (binding && caller - binding->start >= binding->size)
        binding = binding->next;
    return binding;
}
