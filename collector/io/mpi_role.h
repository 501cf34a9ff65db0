/* Tells the files that MPI opens for the program from those that it opens for itself. */
#pragma once

#include "collector/arena.h"
#include "collector/unwind.h"

enum mpi_role {
    MPI_ROLE_NONE, /* the program's call */
    MPI_ROLE_IO,   /* beneath MPI_File_* */
    MPI_ROLE_OWN,  /* start-up, shared memory, the search for components */
};

enum mpi_role mpi_role_of(const struct call_path *path);

bool mpi_owns_file(enum mpi_role role, const char *name);

/* Of a key in a call path; nullptr if it lies in no module. */
static inline const struct raw_file_module *frame_module(uint64_t frame)
{
    uint64_t owner = frame >> RAW_ADDRESS_BITS;
    return owner > RAW_OWNER_AMOUNTS ? arena_at(owner * RAW_RECORD_ALIGNMENT, sizeof(struct raw_file_module))
                                     : nullptr;
}

static inline uint64_t frame_address(uint64_t frame)
{
    return frame % (UINT64_C(1) << RAW_ADDRESS_BITS);
}
