/* MPI-IO is counted where it reaches the C library, so no MPI function is wrapped, and every MPI and binding
 * is served alike. Which MPI function the program called is told from the call path. */
#include "collector/io/mpi_role.h"

#include "collector/io/names.h"
#include "collector/io/symbols.h"

/* These open no file of the program's, in their own threads or in any MPI call. */
static const char *const runtimes[] = {"/libopen-pal", "/libopen-rte", "/libpmi",    "/libucs.",
                                       "/libuct.",     "/libucp.",     "/libfabric", "/libpsm",
                                       "/libibverbs",  "/mca_sharedfp"};

/* What MPI-IO uses beside the program's file: its settings, and files for shared pointers. */
static const char *const helpers[] = {"/romio-hints", ".shfp.",    ".locktest.",
                                      "/ompi.",       "/prterun.", "/prte."};

static bool holds_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names_contain(text, parts[i]))
            return true;
    return false;
}

/* A function with no name, or with one that is not MPI's, gets the benefit of the doubt. */
static bool may_be_file_call(uint64_t frame)
{
    /* MPI_Init reaches the C library by hundreds of paths. */
    static uint64_t last_other;
    char name[64];
    if (frame == LOAD(&last_other))
        return false;
    if (!symbols_name_at(frame_module(frame)->path, frame_address(frame), name, sizeof name))
        return true;
    static const char *const marks[] = {"_File_", "_file_", "_FILE_", "3MPI4File"};
    bool is_file_call = holds_any(name, marks, ARRAY_SIZE(marks)) ||
                        !(names_contain(name, "MPI") || names_contain(name, "mpi"));
    if (!is_file_call)
        STORE(&last_other, frame);
    return is_file_call;
}

/* HDF5 and PETSc write files in callbacks of MPI_Finalize. */
static bool calls_back(const struct call_path *path, size_t entry)
{
    /* The innermost frame is the C library's, as are the outermost. */
    const struct raw_file_module *libc = frame_module(path->frames[0]);
    for (size_t outer = entry + 1; outer < path->depth; outer++) {
        const struct raw_file_module *module = frame_module(path->frames[outer]);
        for (size_t inner = 1; module && module != libc && inner < entry; inner++)
            if (frame_module(path->frames[inner]) == module && !names_contain(module->path, "/ld-"))
                return true;
    }
    return false;
}

enum mpi_role mpi_role_of(const struct call_path *path)
{
    size_t entry = 0; /* the outermost frame of MPI's */
    bool in_runtime = false;
    for (size_t i = 1; i < path->depth; i++) {
        const struct raw_file_module *module = frame_module(path->frames[i]);
        if (module && activity_of_module(module->path) == ACTIVITY_MPI)
            entry = i;
        in_runtime = in_runtime || (module && holds_any(module->path, runtimes, ARRAY_SIZE(runtimes)));
    }
    if (entry && calls_back(path, entry))
        return MPI_ROLE_NONE;
    if (in_runtime)
        return MPI_ROLE_OWN;
    return !entry ? MPI_ROLE_NONE : may_be_file_call(path->frames[entry]) ? MPI_ROLE_IO : MPI_ROLE_OWN;
}

bool mpi_owns_file(enum mpi_role role, const char *name)
{
    return role == MPI_ROLE_OWN || (role == MPI_ROLE_IO && holds_any(name, helpers, ARRAY_SIZE(helpers)));
}
