#include "collector/mpi/library.h"

#include <dlfcn.h>

#include "collector/mpi/lock.h"

#define THREAD_MULTIPLE 3

struct library mpi;

/* Also that of Intel MPI, MVAPICH and Cray MPICH. */
static const struct abi mpich_abi = {
    .handle_mask = UINT32_MAX,
    .status_size = sizeof(struct mpich_status),
    .world = 0x44000000,
    .no_type = 0x0c000000,
    .no_op = 0x5800000e,
    .in_place = UINTPTR_MAX,
    .no_status = 1,
    .no_rank = -1,
    .root = -3,
    .graph = 1,
    .cartesian = 2,
};

static bool defines(const struct object *library, const char *name)
{
    return (uintptr_t)symbols_find_in(library, name) - library->start < library->size;
}

/* A program can have a copy of a library's variable, which is then the one in use. */
static uword variable(const struct object *library, const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    if (!address)
        dlerror();
    return (uword)(address ?: symbols_find_in(library, name));
}

static struct abi open_mpi_abi(const struct object *library)
{
    return (struct abi){
        .is_open_mpi = true,
        .handle_mask = UINTPTR_MAX,
        .status_size = sizeof(struct open_mpi_status),
        .world = variable(library, "ompi_mpi_comm_world"),
        .no_type = variable(library, "ompi_mpi_datatype_null"),
        .no_op = variable(library, "ompi_mpi_op_no_op"),
        .in_place = 1,
        .no_status = 0,
        .no_rank = -2,
        .root = -4,
        .cartesian = 1,
        .graph = 2,
    };
}

/* By the symbols that each ABI's mpi.h refers to. A version string would not do: layers that translate one
 * ABI into another pass it on. */
static bool examine(const struct object *library, struct library *found)
{
    if (!library->path || strstr(library->path, "libmpi_abi."))
        return false;
    if (defines(library, "ompi_mpi_comm_world"))
        found->abi = open_mpi_abi(library);
    else if (defines(library, "MPIR_Dup_fn"))
        found->abi = mpich_abi;
    else
        return false;
    found->start = library->start;
    found->holds_fortran = defines(library, "mpi_init_");
    bool is_whole = true;
#define FIND(name, parameters) is_whole &= (found->name = symbols_find_in(library, "PMPI_" #name)) != nullptr;
    MPI_QUERIES(FIND)
    return is_whole;
}

bool library_recognise(const char *name, const void *definition)
{
    static bool taken;
    /* A stub has no profiling names, and a tool that stands before MPI defines none. */
    void *inner = symbols_find_behind(name, definition, "PMPI_Comm_size");
    if (!inner)
        return false;
    struct object library = symbols_object_at(inner);
    if (LOAD(&mpi.start))
        return mpi.start == library.start;
    struct library found = {};
    if (!examine(&library, &found))
        return false;
    symbols_keep(inner);
    lock(&taken);
    if (!mpi.start) {
        found.start = 0;
        mpi = found;
        STORE(&mpi.start, library.start);
    }
    unlock(&taken);
    return mpi.start == library.start;
}

bool library_has_world(void)
{
    int begun = 0, ended = 0;
    mpi.Initialized(&begun);
    mpi.Finalized(&ended);
    return begun && !ended;
}

bool library_starts(void)
{
    if (!library_has_world())
        return false;
    int level = 0;
    mpi.Query_thread(&level);
    mpi.is_threaded |= level == THREAD_MULTIPLE;
    STORE(&mpi.is_running, true);
    return true;
}

void library_opened_session(void)
{
    mpi.is_threaded = true;
    STORE(&mpi.is_running, true);
}
