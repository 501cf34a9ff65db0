/* Finds the symbol that covers each address. One that merely lies before it is never used. */
#include <string.h>

#include "common/util.h"
#include "database/memory.h"
#include "reducer/lookup.h"

static size_t length_without_version(const char *name)
{
    return strcspn(name, "@");
}

/* Among aliases, the name that a programmer would have written: malloc, not __libc_malloc, and
 * MPI_Send, not PMPI_Send. */
static bool is_better(const struct symbol *a, const struct symbol *b)
{
    if (!b->name)
        return true;
    return (COMPARE(b->start, a->start) ?: COMPARE(b->exported, a->exported)
            ?: COMPARE(strspn(a->name, "_"), strspn(b->name, "_"))
            ?: COMPARE(length_without_version(a->name), length_without_version(b->name)) ?: strcmp(a->name, b->name)) < 0;
}

static bool covers(const GElf_Sym *entry, const struct lookup_address *at)
{
    /* Assembly often gives no size. */
    return entry->st_size ? at->address - entry->st_value < entry->st_size
                          : at->function_start == entry->st_value;
}

static bool is_function(const GElf_Sym *entry)
{
    int type = GELF_ST_TYPE(entry->st_info);
    return entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && entry->st_size));
}

static void scan_table(struct lookup *lookup, Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    Elf_Data *table = elf_getdata(elf_next_section_of_type(elf, nullptr, type, &header), nullptr);
    const struct lookup_address *end = lookup->addresses + lookup->count;
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        if (!is_function(&entry))
            continue;
        for (struct lookup_address *at = lookup_from(lookup, entry.st_value); at < end && covers(&entry, at);
             at++) {
            struct symbol symbol = {elf_strptr(elf, header.sh_link, entry.st_name), entry.st_value,
                                    GELF_ST_BIND(entry.st_info) != STB_LOCAL};
            if (symbol.name && *symbol.name && is_better(&symbol, &at->symbol))
                at->symbol = symbol;
        }
    }
}

static bool links_fortran_runtime(Elf *elf)
{
    static const char *const runtimes[] = {"libgfortran", "libifcore", "libflang", "libnvf"};
    GElf_Shdr header;
    Elf_Data *dynamic = elf_getdata(elf_next_section_of_type(elf, nullptr, SHT_DYNAMIC, &header), nullptr);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic, i, &entry); i++) {
        const char *library =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
        for (size_t j = 0; library && j < ARRAY_SIZE(runtimes); j++)
            if (strncmp(library, runtimes[j], strlen(runtimes[j])) == 0)
                return true;
    }
    return false;
}

void symbols_find(struct lookup *lookup)
{
    lookup->is_fortran = links_fortran_runtime(lookup->binary.elf);
    scan_table(lookup, lookup->binary.elf, SHT_DYNSYM);
    scan_table(lookup, lookup->binary.elf, SHT_SYMTAB);
    scan_table(lookup, lookup->debug.elf, SHT_SYMTAB);
}
