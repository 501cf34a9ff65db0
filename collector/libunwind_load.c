#include "collector/libunwind_load.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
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

static int keep_mask(int, const sigset_t *, sigset_t *)
{
    return 0;
}

/* glibc adds the library's address to these on some processors, and not on others. */
static uintptr_t dynamic_entry(const struct link_map *library, Elf64_Sxword tag, bool is_address)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val +
                   (is_address && entry->d_un.d_ptr < library->l_addr ? library->l_addr : 0);
    return 0;
}

static void redirect(const struct link_map *library, Elf64_Sxword table_tag, Elf64_Sxword size_tag)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(library, DT_SYMTAB, true);
    const char *names = (const char *)dynamic_entry(library, DT_STRTAB, true);
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_entry(library, table_tag, true);
    size_t count = symbols && names && table ? dynamic_entry(library, size_tag, false) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t slot = library->l_addr + table[i].r_offset;
        if (strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, "sigprocmask") == 0 &&
            SYS(mprotect, slot & -sys_page_size, sys_page_size, PROT_READ | PROT_WRITE) == 0)
            *(void **)slot = (void *)keep_mask;
    }
}

/* libunwind guards its locks with sigprocmask, which unblocks the signal that cancels a thread. The thread
 * would then end inside our handler, without its clean-ups. It is only ever called with all signals blocked.
 */
static void keep_signals_blocked(const struct link_map *library)
{
    for (; library; library = library->l_next)
        if (strstr(library->l_name, "libunwind")) {
            redirect(library, DT_JMPREL, DT_PLTRELSZ);
            redirect(library, DT_RELA, DT_RELASZ);
        }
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
        keep_signals_blocked(library);
        STORE(&libunwind.space, space);
    }
    return space;
}
