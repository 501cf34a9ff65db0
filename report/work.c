#include "report/work.h"

#include <fnmatch.h>
#include <string.h>

#include "common/util.h"

/* Names are matched once they have lost their leading underscores. */
static const char *const c_library_io[] = {
    "read",      "write",      "pread*",          "pwrite*",     "readv",        "writev",
    "open",      "open64",     "openat*",         "creat*",      "close",        "lseek*",
    "llseek",    "fsync",      "fdatasync",       "sync*",       "msync",        "*stat",
    "*stat64",   "*statat*",   "statx",           "access",      "unlink*",      "rename*",
    "mkdir*",    "rmdir",      "*truncate*",      "*fallocate*", "opendir",      "readdir*",
    "getdents*", "sendfile*",  "copy_file_range", "fopen*",      "fclose",       "fread*",
    "fwrite*",   "fflush*",    "fseek*",          "fgets*",      "fgetc",        "getc",
    "getline",   "getdelim",   "fputs*",          "fputc",       "putc",         "puts",
    "printf",    "printf_chk", "fprintf*",        "vfprintf",    "vfprintf_chk", "*fscanf",
    "aio_*",     "scanf",      "*_scanf",         "file_read",   "file_write",   nullptr};
static const char *const fortran_io[] = {"gfortran_st_*", "gfortran_transfer_*", "gfortran_flush*", nullptr};
static const char *const conversions[] = {"*snprintf*", "strto*", nullptr};
static const char *const cpp_io[] = {"std::basic_filebuf<*", "std::__basic_file<*", nullptr};
static const char *const cpp_streams[] = {"std::ostream::*", "std::istream::*", nullptr};
static const char *const mpi_io[] = {"MPI_File_*",  "PMPI_File_*",   "mpi_file_*",
                                     "pmpi_file_*", "ompi_file_*_f", nullptr};
static const char *const everything[] = {"*", nullptr};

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

static const char *const system_modules[] = {"libc[.-]*", "libpthread[.-]*", "ld-*", "\\[vdso\\]", nullptr};
static const char *const language_modules[] = {"libm[.-]*",  "libmvec.*",        "libstdc++.*", "libc++*",
                                               "libgcc_s.*", "libgfortran[.-]*", nullptr};
static const char *const system_headers[] = {"*/include/c++/*", "/usr/include/*bits/*", SYSTEM_FOLDER "*",
                                             nullptr};
static const char *const start_frames[] = {"libc_start_*", "start_thread", "clone",
                                           "clone3",       "thread_start", nullptr};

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
    bool is_system, is_language;
};

static struct module_traits *examine_modules(struct pool *pool, const struct profile *profile)
{
    struct module_traits *traits = POOL_NEW(pool, struct module_traits, profile->module_count);
    for (uint32_t i = 0; i < profile->module_count; i++) {
        traits[i].activity = activity_of_module(profile->modules[i].name);
        traits[i].is_system = is_system_module(profile, i);
        traits[i].is_language =
            traits[i].is_system || matches_any(language_modules, profile->modules[i].name);
        for (size_t row = 0; row < ARRAY_SIZE(io_calls); row++)
            if (fnmatch(io_calls[row].module, profile->modules[i].name, 0) == 0)
                traits[i].io_calls = io_calls[row].functions;
    }
    return traits;
}

struct function_traits {
    enum work_kind kind;
    bool is_system, is_start, is_stream;
    bool is_library; /* not the program's own */
    bool can_call;   /* it is worth naming as a caller */
};

static struct function_traits examine_function(const struct profile *profile,
                                               const struct profile_function *function,
                                               const struct module_traits *modules)
{
    bool is_unplaced = function->kind == FUNCTION_UNSAMPLED || function->kind == FUNCTION_BLOCKED;
    if (function->module == PROFILE_NONE)
        return (struct function_traits){.kind = is_unplaced ? WORK_UNSAMPLED : WORK_COMPUTE};
    const struct module_traits *module = &modules[function->module];
    struct function_traits traits = {.is_system = module->is_system,
                                     .is_start = is_start_frame(profile, function)};
    traits.kind = module->io_calls && matches_any(module->io_calls, plain_name(function->name)) ? WORK_IO
                  : module->activity == ACTIVITY_MPI                                            ? WORK_MPI
                  : module->activity == ACTIVITY_OPENMP ? WORK_OPENMP
                                                        : WORK_COMPUTE;
    traits.is_stream = module->io_calls == cpp_io && matches_any(cpp_streams, function->name);
    traits.is_library = traits.kind != WORK_COMPUTE || module->is_language || traits.is_start ||
                        is_system_header(function->file) || strstr(function->name, "@plt");
    traits.can_call = !traits.is_library && function->kind == FUNCTION_NAMED;
    return traits;
}

/* The Fortran library's entry points jump to functions that have no name when it is stripped. Of those, only
 * the ones for I/O convert numbers or touch files. */
static void find_fortran_io(struct pool *pool, const struct profile *profile,
                            const struct module_traits *modules, struct function_traits *traits)
{
    bool *converts = POOL_NEW(pool, bool, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        converts[i] =
            traits[i].is_system &&
            (traits[i].kind == WORK_IO || matches_any(conversions, plain_name(profile->functions[i].name)));
    bool *leads_to_io = POOL_NEW(pool, bool, profile->context_count);
    for (size_t i = profile->context_count; i-- > 0;) {
        const struct profile_context *context = &profile->contexts[i];
        const struct profile_function *function = &profile->functions[context->function];
        bool nameless_fortran = function->kind == FUNCTION_UNNAMED && function->module != PROFILE_NONE &&
                                modules[function->module].io_calls == fortran_io;
        if (nameless_fortran && leads_to_io[i])
            traits[context->function].kind = WORK_IO;
        if (context->parent != PROFILE_NONE)
            leads_to_io[context->parent] |=
                converts[context->function] || (nameless_fortran && leads_to_io[i]);
    }
}

/* C++'s streams also format into memory. For each context, whether it is a call of theirs from a function
 * that was seen to reach a file. */
static bool *find_stream_io(struct pool *pool, const struct profile *profile,
                            const struct function_traits *traits)
{
    uint32_t *owner = POOL_NEW(pool, uint32_t, profile->context_count);
    bool *uses_files = POOL_NEW(pool, bool, profile->function_count);
    for (size_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent, function = profile->contexts[i].function;
        owner[i] = traits[function].is_library && parent != PROFILE_NONE ? owner[parent] : function;
        uses_files[owner[i]] |= traits[function].kind == WORK_IO;
    }
    bool *is_io = POOL_NEW(pool, bool, profile->context_count);
    for (size_t i = 0; i < profile->context_count; i++)
        is_io[i] = traits[profile->contexts[i].function].is_stream && uses_files[owner[i]];
    return is_io;
}

/* A wrapper of printf or scanf must call the form that takes a list, which jumps to an inner function of the
 * C library. For each context, the I/O call that the wrapper recorded for the same instruction, or 0. */
static uint32_t *find_stand_ins(struct pool *pool, const struct profile *profile,
                                const struct function_traits *traits)
{
    uint32_t *called_at = POOL_NEW(pool, uint32_t, profile->point_count);
    uint32_t *stands_for = POOL_NEW(pool, uint32_t, profile->context_count);
    for (int pass = 0; pass < 2; pass++)
        for (const struct profile_point *point = profile->points;
             point < profile->points + profile->point_count; point++) {
            const struct function_traits *own = &traits[profile->contexts[point->context].function];
            if (point->parent == PROFILE_NONE || !own->is_system)
                continue;
            if (own->kind == WORK_IO)
                called_at[point->parent] = point->context;
            else if (pass)
                stands_for[point->context] = called_at[point->parent];
        }
    return stands_for;
}

/* All that MPI and I/O call is theirs. Other libraries also call the program, whose time is its own. */
static bool inherits(const struct work *above, const struct function_traits *own)
{
    switch (above->kind) {
    case WORK_MPI:
    case WORK_IO:
        return true;
    case WORK_OPENMP:
        return own->kind == WORK_OPENMP || own->is_system;
    default:
        return above->in_call && own->is_library && own->kind == WORK_COMPUTE;
    }
}

struct work *work_of_contexts(struct pool *pool, const struct profile *profile)
{
    const struct module_traits *modules = examine_modules(pool, profile);
    struct function_traits *traits = POOL_NEW(pool, struct function_traits, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        traits[i] = examine_function(profile, &profile->functions[i], modules);

    find_fortran_io(pool, profile, modules, traits);
    const bool *is_stream_io = find_stream_io(pool, profile, traits);
    const uint32_t *stands_for = find_stand_ins(pool, profile, traits);
    static const struct function_traits stream_io = {.kind = WORK_IO, .is_library = true};

    static const struct work outside = {.caller = PROFILE_NONE, .called = PROFILE_NONE};
    struct work *work = POOL_NEW(pool, struct work, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent;
        const struct function_traits *own =
            is_stream_io[i] || stands_for[i] ? &stream_io : &traits[profile->contexts[i].function];
        const struct work *above = parent == PROFILE_NONE ? &outside : &work[parent];
        work[i] = *above;
        if (inherits(above, own))
            continue;
        work[i].kind = own->kind;
        work[i].charged = stands_for[i] ?: i;
        work[i].in_call =
            own->is_library && !own->is_start && (own->kind != WORK_COMPUTE || above->in_program);
        work[i].in_program |= !own->is_library;
        work[i].in_region |= above->kind == WORK_OPENMP;
        if (parent != PROFILE_NONE && traits[profile->contexts[parent].function].can_call) {
            work[i].caller = parent;
            work[i].called = work[i].charged;
        }
    }
    return work;
}

bool work_uses_openmp(const struct profile *profile, const double *inclusive)
{
    for (uint32_t module = 0; module < profile->module_count; module++) {
        if (activity_of_module(profile->modules[module].name) != ACTIVITY_OPENMP)
            continue;
        for (uint32_t i = 0; i < profile->context_count; i++)
            if (inclusive[i] > 0 && function_of(profile, i)->module == module)
                return true;
    }
    return false;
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

bool is_system_header(const char *file)
{
    return (*file == *SYSTEM_FOLDER || strstr(file, "/include/")) && matches_any(system_headers, file);
}

const char *called_name(const struct profile_function *function)
{
    /* Open MPI's function jumps there, and leaves no frame. */
    if (!strcmp(function->name, "ompi_mpi_finalize"))
        return "MPI_Finalize";
    return function->name + !strncmp(function->name, "PMPI_", 5);
}

bool is_start_frame(const struct profile *profile, const struct profile_function *function)
{
    return !strcmp(function->name, "_start") ||
           (is_system_module(profile, function->module) &&
            matches_any(start_frames, function->name + strspn(function->name, "_")));
}

bool is_start_context(const struct profile *profile, uint32_t context)
{
    const struct profile_function *function = function_of(profile, context);
    return is_start_frame(profile, function) ||
           (function->kind == FUNCTION_UNNAMED && (profile->contexts[context].parent == PROFILE_NONE ||
                                                   is_system_module(profile, function->module)));
}

const char *module_name(const struct profile *profile, const struct profile_function *function)
{
    return function->module == PROFILE_NONE ? "" : profile->modules[function->module].name;
}
