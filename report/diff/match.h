/* Finds the functions and call paths of two profiles in each other, by name, so that the two may be of
 * different builds. Lines and addresses take no part, except in stripped code of one and the same build. */
#pragma once

#include "report/scope.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

struct matched_function {
    const char *name, *module, *file; /* as the later profile has them, if it does */
    uint32_t line;
    bool wanted;  /* by the query's --module and --function */
    bool blurred; /* it stands for all the stripped code of a module whose builds differ */
};

/* Parents come before their children. */
struct matched_path {
    uint32_t parent; /* or PROFILE_NONE */
    uint32_t function;
};

struct matching {
    struct matched_function *functions;
    struct matched_path *paths;
    size_t function_count, path_count;
    uint32_t *path_of_context[SIDE_COUNT]; /* PROFILE_NONE for one that has no amount and is in no path */
};

/* Unless `inside_calls`, a path ends where it calls MPI, I/O, OpenMP or a language's own library, as in the
 * summary's hotspots. */
struct matching match_profiles(struct pool *pool, struct scope *const scopes[SIDE_COUNT],
                               const struct query *query, bool inside_calls);
