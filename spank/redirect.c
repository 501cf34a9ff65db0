#include "spank/redirect.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#elif defined(__aarch64__)
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#else
#define IS_IMPORT(type) false
#endif

struct program {
    uintptr_t base;
    const Elf64_Dyn *dynamic;
    uintptr_t relro_start, relro_end; /* made read-only after loading */
};

/* The main program comes first. */
static int find_program(struct dl_phdr_info *info, size_t, void *argument)
{
    struct program *program = argument;
    program->base = info->dlpi_addr;
    for (const Elf64_Phdr *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum; header++) {
        if (header->p_type == PT_DYNAMIC)
            program->dynamic = (const Elf64_Dyn *)(info->dlpi_addr + header->p_vaddr);
        if (header->p_type == PT_GNU_RELRO) {
            program->relro_start = info->dlpi_addr + header->p_vaddr;
            program->relro_end = program->relro_start + header->p_memsz;
        }
    }
    return 1;
}

/* glibc has added the load address to those that are addresses. */
static uintptr_t dynamic_value(const struct program *program, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = program->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static void write_slot(const struct program *program, uintptr_t slot, void *value)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE), page = slot & ~(page_size - 1);
    /* The loader leaves the last page writable when the region ends inside it. */
    bool read_only = slot >= program->relro_start && slot < (program->relro_end & ~(page_size - 1));
    if (read_only && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) < 0)
        return;
    *(void **)slot = value;
    if (read_only)
        mprotect((void *)page, page_size, PROT_READ);
}

static void redirect_in(const struct program *program, Elf64_Sxword table_tag, Elf64_Sxword size_tag,
                        const char *name, void *replacement)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(program, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(program, DT_STRTAB);
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_value(program, table_tag);
    size_t count = symbols && names && table ? dynamic_value(program, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++)
        if (IS_IMPORT(ELF64_R_TYPE(table[i].r_info)) &&
            strcmp(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name) == 0)
            write_slot(program, program->base + table[i].r_offset, replacement);
}

void redirect_import(const char *name, void *replacement)
{
    struct program program = {};
    dl_iterate_phdr(find_program, &program);
    redirect_in(&program, DT_JMPREL, DT_PLTRELSZ, name, replacement);
    redirect_in(&program, DT_RELA, DT_RELASZ, name, replacement);
}
