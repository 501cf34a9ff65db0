#include "collector/mpi/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "collector/thread.h"

struct search {
    uintptr_t address; /* or else */
    size_t skip;
    struct object found;
};

static int examine(struct dl_phdr_info *info, size_t, void *argument)
{
    struct search *search = argument;
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum; header++) {
        if (header->p_type == PT_LOAD) {
            start = MIN(start, info->dlpi_addr + header->p_vaddr);
            end = MAX(end, info->dlpi_addr + header->p_vaddr + header->p_memsz);
        }
    }
    if (search->address ? search->address < start || search->address >= end : search->skip-- > 0)
        return 0;
    search->found = (struct object){start, end - start, info->dlpi_name};
    return 1;
}

struct object symbols_object_at(const void *address)
{
    struct search search = {(uintptr_t)address, 0, {(uintptr_t)address & -SYS_PAGE, SYS_PAGE, nullptr}};
    dl_iterate_phdr(examine, &search);
    return search.found;
}

/* These two leave no failure for the program to find in dlerror. */
static void *open_loaded(const struct object *library, int flags)
{
    if (!library->path || !*library->path)
        return nullptr;
    void *handle = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD | flags);
    if (!handle)
        dlerror();
    return handle;
}

static void *look_up(void *handle, const char *name)
{
    void *symbol = dlsym(handle, name);
    if (!symbol)
        dlerror();
    return symbol;
}

void *symbols_find_in(const struct object *library, const char *name)
{
    void *handle = open_loaded(library, 0);
    if (!handle)
        return nullptr;
    void *symbol = look_up(handle, name);
    dlclose(handle);
    bool is_ours = symbol && symbols_object_at(symbol).start == symbols_object_at(examine).start;
    return is_ours ? nullptr : symbol;
}

void symbols_keep(const void *address)
{
    struct object library = symbols_object_at(address);
    open_loaded(&library, RTLD_NODELETE);
}

/* For a tail call, whose return address is in some other code than its maker. */
static void *find_anywhere(const char *name)
{
    for (size_t i = 0;; i++) {
        struct search search = {.skip = i};
        if (!dl_iterate_phdr(examine, &search))
            return nullptr;
        void *symbol = symbols_find_in(&search.found, name);
        if (symbol)
            return symbol;
    }
}

/* The program began with no MPI. One that is global by now may not have been when a plugin was bound. */
static bool comes_late;

__attribute__((constructor)) static void look_for_mpi(void)
{
    int saved_errno = errno;
    own_work++;
    comes_late = !look_up(RTLD_NEXT, "MPI_Init");
    own_work--;
    errno = saved_errno;
}

void *symbols_find(const struct object *user, const char *name)
{
    void *own = symbols_find_in(user, name);
    return own && comes_late ? own : look_up(RTLD_NEXT, name) ?: own ?: find_anywhere(name);
}

void *symbols_find_behind(const char *name, const void *definition, const char *wanted)
{
    struct object library = symbols_object_at(definition);
    void *symbol = symbols_find_in(&library, wanted);
    return symbol || look_up(RTLD_NEXT, name) != definition ? symbol : look_up(RTLD_NEXT, wanted);
}
