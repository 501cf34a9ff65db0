#include "report/work.h"

#include <fnmatch.h>
#include <string.h>

#include "common/util.h"

/* Names are matched once they have lost their leading underscores. */
static const char *const c_library_io[] = {"read",         "write",      "pread*",
                                           "pwrite*",      "readv",      "writev",
                                           "open",         "open64",     "openat*",
                                           "creat*",       "close",      "lseek*",
                                           "llseek",       "fsync",      "fdatasync",
                                           "sync*",        "msync",      "*stat",
                                           "*stat64",      "*statat*",   "statx",
                                           "access",       "unlink*",    "rename*",
                                           "mkdir*",       "rmdir",      "*truncate*",
                                           "*fallocate*",  "opendir",    "readdir*",
                                           "getdents*",    "sendfile*",  "copy_file_range",
                                           "fopen*",       "fclose",     "fread*",
                                           "fwrite*",      "fflush*",    "fseek*",
                                           "fgets*",       "fgetc",      "getc",
                                           "getline",      "getdelim",   "fputs*",
                                           "fputc",        "putc",       "puts",
                                           "printf*",      "fprintf*",   "vfprintf",
                                           "vfprintf_chk", "*fscanf",    "aio_*",
                                           "file_read",    "file_write", NULL};
static const char *const fortran_io[] = {"gfortran_st_*", "gfortran_transfer_*", "gfortran_flush*", NULL};
static const char *const cpp_io[] = {"std::basic_filebuf<*", "std::__basic_file<*", "std::ostream::*",
                                     "std::istream::*", NULL};
static const char *const mpi_io[] = {"MPI_File_*",  "PMPI_File_*",   "mpi_file_*",
                                     "pmpi_file_*", "ompi_file_*_f", NULL};
static const char *const everything[] = {"*", NULL};

static const struct {
    const char *module;
    const char *const *functions;
} io_calls[] = {
    {"libc[.-]*", c_library_io},
    {"libpthread[.-]*", c_library_io},
    {"libgfortran[.-]*", fortran_io},
    {"libstdc++.*", cpp_io},
    {"libmpi*", mpi_io},
    {"libhdf5*", everything},
    {"libnetcdf*", everything},
    {"libpnetcdf*", everything},
    {"libadios*", everything},
};

static const char *const system_modules[] = {"libc[.-]*", "libpthread[.-]*", "ld-*", "\\[vdso\\]", NULL};
static const char *const start_frames[] = {"libc_start_*", "start_thread", "clone",
                                           "clone3",       "thread_start", NULL};

static bool matches_any(const char *const *globs, const char *name)
{
    for (; *globs; globs++)
        if (fnmatch(*globs, name, 0) == 0)
            return true;
    return false;
}

/* The C library has several names for a function: write, __write, __libc_write, __GI___libc_write. */
static const char *plain_name(const char *name)
{
    static const char *const prefixes[] = {"GI_", "libc_", "IO_new_", "IO_"};
    name += strspn(name, "_");
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) {
            name += strlen(prefixes[i]);
            name += strspn(name, "_");
        }
    return name;
}

struct module_traits {
    enum activity activity;
    const char *const *io_calls;
    bool is_system;
};

static struct module_traits *examine_modules(struct pool *pool, const struct profile *profile)
{
    struct module_traits *traits = POOL_NEW(pool, struct module_traits, profile->module_count);
    for (uint32_t i = 0; i < profile->module_count; i++) {
        traits[i].activity = activity_of_module(profile->modules[i].name);
        traits[i].is_system = is_system_module(profile, i);
        for (size_t row = 0; row < ARRAY_SIZE(io_calls); row++)
            if (fnmatch(io_calls[row].module, profile->modules[i].name, 0) == 0)
                traits[i].io_calls = io_calls[row].functions;
    }
    return traits;
}

static enum work_kind own_kind(const struct profile_function *function, const struct module_traits *traits)
{
    if (function->module == PROFILE_NONE)
        return function->kind == FUNCTION_UNSAMPLED ? WORK_UNSAMPLED : WORK_COMPUTE;
    const struct module_traits *module = &traits[function->module];
    if (module->io_calls && matches_any(module->io_calls, plain_name(function->name)))
        return WORK_IO;
    return module->activity == ACTIVITY_MPI      ? WORK_MPI
           : module->activity == ACTIVITY_OPENMP ? WORK_OPENMP
                                                 : WORK_COMPUTE;
}

/* All that MPI and I/O call is theirs. The OpenMP runtime also calls the program, whose time is its own. */
static bool inherits(enum work_kind above, enum work_kind own, bool is_system)
{
    return above == WORK_MPI || above == WORK_IO ||
           (above == WORK_OPENMP && (own == WORK_OPENMP || is_system));
}

struct work *work_of_contexts(struct pool *pool, const struct profile *profile)
{
    const struct module_traits *traits = examine_modules(pool, profile);
    enum work_kind *kinds = POOL_NEW(pool, enum work_kind, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        kinds[i] = own_kind(&profile->functions[i], traits);

    struct work *work = POOL_NEW(pool, struct work, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent, module = function_of(profile, i)->module;
        work[i] = (struct work){kinds[profile->contexts[i].function], i, PROFILE_NONE};
        if (parent == PROFILE_NONE)
            continue;
        if (inherits(work[parent].kind, work[i].kind, module != PROFILE_NONE && traits[module].is_system)) {
            work[i] = work[parent];
            continue;
        }
        const struct profile_function *above = function_of(profile, parent);
        bool is_caller = above->kind == FUNCTION_NAMED && work[parent].kind == WORK_COMPUTE;
        work[i].caller = is_caller ? parent : work[parent].caller;
    }
    return work;
}

const char *work_name(enum work_kind kind)
{
    static const char *const names[] = {"compute", "mpi", "io", "openmp", "unsampled"};
    return names[kind];
}

bool is_system_module(const struct profile *profile, uint32_t module)
{
    return module != PROFILE_NONE && matches_any(system_modules, profile->modules[module].name);
}

const char *called_name(const struct profile_function *function)
{
    return function->name + !strncmp(function->name, "PMPI_", 5);
}

bool is_start_frame(const struct profile *profile, const struct profile_function *function)
{
    return !strcmp(function->name, "_start") ||
           (is_system_module(profile, function->module) &&
            matches_any(start_frames, function->name + strspn(function->name, "_")));
}

const char *module_name(const struct profile *profile, const struct profile_function *function)
{
    return function->module == PROFILE_NONE ? "" : profile->modules[function->module].name;
}
