/* What kind of work each calling context stands for, told from the frames on its stack. */
#pragma once

#include "database/profile.h"
#include "report/pool.h"

enum work_kind { WORK_COMPUTE, WORK_MPI, WORK_IO, WORK_OPENMP, WORK_UNSAMPLED, WORK_KIND_COUNT };

struct work {
    enum work_kind kind;
    /* The context that is charged: in a call, the one by which the program entered the library, and otherwise
     * this one. */
    uint32_t charged;
    /* The nearest named context of the program's own above the charged one, or PROFILE_NONE; and its child on
     * the way here, whose call site is the place to show. */
    uint32_t caller, called;
    bool in_call;    /* of MPI, I/O, the OpenMP runtime or a language's own library */
    bool in_program; /* it is the program's code, or lies beneath some */
    bool in_region;  /* it lies beneath the OpenMP runtime */
};

/* One for each context. */
struct work *work_of_contexts(struct pool *pool, const struct profile *profile);

/* "compute", "mpi", "io", "openmp", "unsampled" */
const char *work_name(enum work_kind kind);

/* For the C library, the loader and the vDSO, which stand between a program and the kernel. */
bool is_system_module(const struct profile *profile, uint32_t module);

/* Whether any of the amounts, one for each context, is in or beneath an OpenMP runtime. */
bool work_uses_openmp(const struct profile *profile, const double *inclusive);

/* For the C++ library's templates and the C library's inline wrappers, which are compiled into the program.
 */
bool is_system_header(const char *file);

/* Stands for such a header's folder in a redacted profile. */
#define SYSTEM_FOLDER "<system>/"

/* As the program's source spells it: MPI_Send for PMPI_Send. */
const char *called_name(const struct profile_function *function);

/* For the frames of the C library that are under every stack. */
bool is_start_frame(const struct profile *profile, const struct profile_function *function);

/* Of a context that has only such frames above it: whether it is one too, or a nameless stand-in for one. */
bool is_start_context(const struct profile *profile, uint32_t context);

/* "" for a function that has no module. */
const char *module_name(const struct profile *profile, const struct profile_function *function);

static inline const struct profile_function *function_of(const struct profile *profile, uint32_t context)
{
    return &profile->functions[profile->contexts[context].function];
}

/* The source line at which a point's own value was measured. */
static inline const struct profile_site *site_of(const struct profile *profile, size_t point)
{
    return &profile->sites[profile->locations[profile->points[point].location].site];
}

static inline bool work_is_waiting(enum work_kind kind)
{
    return kind == WORK_MPI || kind == WORK_OPENMP;
}
