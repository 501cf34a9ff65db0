#include "collector/next.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <link.h>

/* The linker gathers every use of NEXT between these. */
extern struct next __start_rankprof_next[] __attribute__((weak, visibility("hidden")));
extern struct next __stop_rankprof_next[] __attribute__((weak, visibility("hidden")));

/* Leaves no error for the program's dlerror. */
static void *quietly(void *found)
{
    if (!found)
        dlerror();
    return found;
}

static void *find_in(const char *library, const char *name)
{
    void *handle = quietly(dlopen(library, RTLD_LAZY | RTLD_NOLOAD));
    return handle ? quietly(dlsym(handle, name)) : nullptr;
}

/* dladdr would read all of the file's symbols. */
static const struct link_map *file_of(const void *address)
{
    const struct link_map *holder = nullptr;
    for (const struct link_map *file = _r_debug.r_map; file; file = file->l_next)
        if (file->l_addr <= (uintptr_t)address && (!holder || file->l_addr > holder->l_addr))
            holder = file;
    return holder;
}

static const void *table_of(const struct link_map *file, long tag)
{
    for (const ElfW(Dyn) *entry = file ? file->l_ld : nullptr; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < file->l_addr ? file->l_addr : 0));
    return nullptr;
}

static bool comes_before(const void *one, const void *other)
{
    const struct link_map *file = file_of(one), *later = file_of(other);
    while (file && file->l_next != later)
        file = file->l_next;
    return file;
}

static bool has_version(const void *definition)
{
    const struct link_map *file = file_of(definition);
    const ElfW(Versym) *versions = table_of(file, DT_VERSYM);
    const ElfW(Sym) *symbols = table_of(file, DT_SYMTAB), *symbol = nullptr;
    return versions && dladdr1(definition, &(Dl_info){}, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           versions[symbol - symbols] > VER_NDX_GLOBAL;
}

/* The loader binds a call to the first definition that has its version or none. dlsym misses our other
 * libraries' wrappers, which have only that version, and dlvsym those of other tools, which have none. */
static void *find_as_loader(const char *name, const char *version)
{
    void *exact = quietly(dlvsym(RTLD_NEXT, name, version)), *any = quietly(dlsym(RTLD_NEXT, name));
    return !exact || (any && any != exact && comes_before(any, exact) && !has_version(any)) ? any : exact;
}

/* dlvsym takes any definition in a file that has no versions at all. dlopen allocates, so it comes last. */
static void *find_in_libc(const char *name, const char *version)
{
    void *function = quietly(dlvsym(RTLD_NEXT, name, version));
    return function && table_of(file_of(function), DT_VERSYM) ? function : find_in(LIBC_SO, name);
}

void *next_find(struct next *next)
{
    void *function = next->is_libcs                    ? find_in_libc(next->name, next->version)
                     : next->version && *next->version ? find_as_loader(next->name, next->version)
                                                       : quietly(dlsym(RTLD_NEXT, next->name));
    STORE(&next->function, function);
    return function;
}

static long missing(void)
{
    errno = ENOSYS;
    return -1;
}

void *next_find_required(struct next *next)
{
    int saved_errno = errno;
    /* Before glibc 2.34 aio and message queues are in a library that an MPI may load out of our sight. */
    void *function = next_find(next) ?: find_in(LIBRT_SO, next->name) ?: (void *)missing;
    STORE(&next->function, function);
    errno = saved_errno;
    return function;
}

void next_find_all(void *(*find_original)(const char *name))
{
    for (struct next *next = __start_rankprof_next; next < __stop_rankprof_next; next++) {
        /* An older libc may lack it, and then no program calls it. */
        void *function = LOAD(&next->function) ?: next_find(next);
        if (!function || !find_original)
            continue;
        /* That knows nothing of versions, so it can find another in the same file, or none. */
        void *original = find_original(next->name);
        bool has_versions = next->version && *next->version && original != function;
        next->original =
            has_versions && (!original || file_of(original) == file_of(function)) ? function : original;
    }
}
