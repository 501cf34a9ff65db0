#include "collector/libunwind_load.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "collector/rule.h"
#include "collector/sys.h"

#define NAME_OF(symbol) #symbol
#define FIND(library, function) dlsym(library, NAME_OF(function))

static int next_free_descriptor(int after)
{
    while (SYS(fcntl, ++after, F_GETFD) >= 0) {
    }
    return after;
}

static bool are_one_pipe(int read_end, int write_end)
{
    struct stat reading = {}, writing = {};
    return SYS(fstat, read_end, &reading) == 0 && SYS(fstat, write_end, &writing) == 0 &&
           S_ISFIFO(reading.st_mode) && reading.st_ino == writing.st_ino;
}

/* libunwind before 1.7 opens a pipe as it starts, which only its local interface uses. */
static void start_without_pipe(typeof(unw_set_caching_policy) *set_caching_policy, unw_addr_space_t space)
{
    int read_end = next_free_descriptor(-1), write_end = next_free_descriptor(read_end);
    set_caching_policy(space, UNW_CACHE_NONE);
    if (are_one_pipe(read_end, write_end)) {
        SYS(close, read_end);
        SYS(close, write_end);
    }
}

/* Loading maps a megabyte of the namespace's libc, of which unwinding needs a few pages. */
static void release_clean_pages(const struct link_map *library)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)library->l_addr;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(library->l_addr + header->e_phoff);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++)
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            SYS(madvise, library->l_addr + segment->p_vaddr, segment->p_filesz & -sys_page_size,
                MADV_DONTNEED);
}

bool libunwind_load(void)
{
    void *library = dlmopen(LM_ID_NEWLM, ARCH_LIBUNWIND, RTLD_NOW);
    if (!library) {
        dlerror(); /* or the program would be told of our failure */
        return false;
    }
    typeof(unw_create_addr_space) *create_space = FIND(library, unw_create_addr_space);
    typeof(unw_set_caching_policy) *set_caching_policy = FIND(library, unw_set_caching_policy);
    libunwind.init_remote = FIND(library, unw_init_remote);
    libunwind.step = FIND(library, unw_step);
    libunwind.get_reg = FIND(library, unw_get_reg);
    libunwind.search_table = FIND(library, UNW_OBJ(dwarf_search_unwind_table));
    if (!create_space || !set_caching_policy || !libunwind.init_remote || !libunwind.step ||
        !libunwind.get_reg || !libunwind.search_table)
        return false;

    unw_addr_space_t space = create_space((unw_accessors_t *)&rule_accessors, 0);
    if (space) {
        start_without_pipe(set_caching_policy, space);
        for (const struct link_map *next = library; (next = next->l_next);)
            if (next->l_addr && next->l_addr != _r_debug.r_ldbase)
                release_clean_pages(next);
        STORE(&libunwind.space, space);
    }
    return space;
}
