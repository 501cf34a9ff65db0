#include "collector/openmp/loaded.h"

#include "collector/sys.h"
#include "common/task.h"

#define VERSION_IS_HIDDEN 0x8000

struct loaded loaded_describe(const struct dl_phdr_info *info)
{
    struct loaded file = {.path = info->dlpi_name, .bias = info->dlpi_addr};
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        uintptr_t start = file.bias + part->p_vaddr;
        if (part->p_type == PT_DYNAMIC)
            file.dynamic = (const ElfW(Dyn) *)start;
        if (part->p_type == PT_LOAD) {
            file.start = file.end ? file.start : start;
            file.end = start + part->p_memsz;
        }
    }
    return file;
}

/* libc's would go through any tool that wraps them, which may not have started yet. */
static bool begins_with(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return !*prefix;
}

static bool is_same(const char *text, const char *other)
{
    return begins_with(text, other) && !text[strlen(other)];
}

static const char *name_of(const struct loaded *file)
{
    const char *name = file->path;
    for (const char *at = name; *at; at++)
        if (*at == '/')
            name = at + 1;
    return name;
}

bool loaded_is_named(const struct loaded *file, const char *prefix)
{
    return begins_with(name_of(file), prefix);
}

bool loaded_is_ours(const struct loaded *file)
{
    return loaded_is_named(file, COLLECTOR_NAME);
}

/* 0 when there is no such entry. */
static uintptr_t value_of(const struct loaded *file, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = file->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the bias, unless the entries are read-only. */
static const void *table_of(const struct loaded *file, ElfW(Sxword) tag)
{
    uintptr_t address = value_of(file, tag);
    return (const void *)(address && address < file->bias ? address + file->bias : address);
}

struct range {
    size_t first, end;
};

/* The symbols among which one of this name must be. */
static struct range candidates_for(const struct loaded *file, const char *name)
{
    const uint32_t *header = table_of(file, DT_GNU_HASH);
    if (!header) {
        const uint32_t *old_header = table_of(file, DT_HASH);
        return (struct range){0, old_header ? old_header[1] : 0};
    }
    uint32_t hash = 5381, bucket_count = header[0], first_hashed = header[1], filter_words = header[2];
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(header + 4) + filter_words);
    size_t first = bucket_count ? buckets[hash % bucket_count] : 0, last = first;
    if (!first)
        return (struct range){};
    while (!(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return (struct range){first, last + 1};
}

void *loaded_function(const struct loaded *file, const char *name)
{
    const ElfW(Sym) *symbols = table_of(file, DT_SYMTAB);
    const ElfW(Half) *versions = table_of(file, DT_VERSYM);
    const char *names = table_of(file, DT_STRTAB);
    struct range range = symbols && names ? candidates_for(file, name) : (struct range){};
    for (size_t i = range.first; i < range.end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            !(versions && versions[i] & VERSION_IS_HIDDEN) && is_same(names + symbols[i].st_name, name))
            return (void *)(file->bias + symbols[i].st_value);
    return nullptr;
}

bool loaded_needs(const struct loaded *file, const struct loaded *library)
{
    const char *names = table_of(file, DT_STRTAB), *its_names = table_of(library, DT_STRTAB);
    uintptr_t soname = value_of(library, DT_SONAME);
    for (const ElfW(Dyn) *entry = file->dynamic; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            (is_same(names + entry->d_un.d_val, name_of(library)) ||
             (soname && its_names && is_same(names + entry->d_un.d_val, its_names + soname))))
            return true;
    return false;
}

bool loaded_each_import(const struct loaded *file, import_visitor *visit, void *argument)
{
    const ElfW(Sym) *symbols = table_of(file, DT_SYMTAB);
    const char *names = table_of(file, DT_STRTAB);
    const struct {
        const ElfW(Rela) * rows;
        struct range range;
    } tables[] = {
        {table_of(file, DT_JMPREL), {0, value_of(file, DT_PLTRELSZ) / sizeof(ElfW(Rela))}},
        {table_of(file, DT_RELA),
         {value_of(file, DT_RELACOUNT), value_of(file, DT_RELASZ) / sizeof(ElfW(Rela))}},
    };
    for (size_t table = 0; symbols && names && table < ARRAY_SIZE(tables); table++) {
        for (size_t i = tables[table].range.first; tables[table].rows && i < tables[table].range.end; i++) {
            const ElfW(Rela) *row = &tables[table].rows[i];
            const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(row->r_info)];
            if (symbol != symbols && symbol->st_shndx == SHN_UNDEF &&
                row->r_offset % sizeof(uintptr_t) == 0 &&
                visit(argument, names + symbol->st_name, *(const uintptr_t *)(file->bias + row->r_offset)))
                return true;
        }
    }
    return false;
}
