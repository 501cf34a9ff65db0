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

/* Tables of versions are chains, whose links are offsets from the record that holds them. */
static const void *follow(const void *record, size_t offset)
{
    return offset ? (const char *)record + offset : nullptr;
}

/* Whether a symbol that the file defines serves a caller that asks for `version`. */
static bool serves(const struct loaded *file, size_t symbol, const char *version)
{
    const ElfW(Half) *numbers = table_of(file, DT_VERSYM);
    if (!numbers || numbers[symbol] <= VER_NDX_GLOBAL)
        return true;
    if (!version)
        return !(numbers[symbol] & VERSION_IS_HIDDEN);
    const char *names = table_of(file, DT_STRTAB);
    for (const ElfW(Verdef) *at = table_of(file, DT_VERDEF); at; at = follow(at, at->vd_next))
        if (at->vd_ndx == (numbers[symbol] & ~VERSION_IS_HIDDEN))
            return is_same(names + ((const ElfW(Verdaux) *)((const char *)at + at->vd_aux))->vda_name,
                           version);
    return false;
}

const char *loaded_version_of(const struct loaded *file, const struct import *import)
{
    const ElfW(Half) *numbers = table_of(file, DT_VERSYM);
    const char *names = table_of(file, DT_STRTAB);
    for (const ElfW(Verneed) *need = table_of(file, DT_VERNEED); numbers && need;
         need = follow(need, need->vn_next))
        for (const ElfW(Vernaux) *at = follow(need, need->vn_aux); at; at = follow(at, at->vna_next))
            if (at->vna_other == numbers[import->number])
                return names + at->vna_name;
    return nullptr;
}

void *loaded_function(const struct loaded *file, const char *name, const char *version)
{
    const ElfW(Sym) *symbols = table_of(file, DT_SYMTAB);
    const char *names = table_of(file, DT_STRTAB);
    struct range range = symbols && names ? candidates_for(file, name) : (struct range){};
    for (size_t i = range.first; i < range.end; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
            is_same(names + symbols[i].st_name, name) && serves(file, i, version))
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
            size_t number = ELF64_R_SYM(row->r_info);
            if (!number || symbols[number].st_shndx != SHN_UNDEF || row->r_offset % sizeof(uintptr_t))
                continue;
            const uintptr_t *address = (const uintptr_t *)(file->bias + row->r_offset);
            if (visit(argument, &(struct import){names + symbols[number].st_name, *address, number}))
                return true;
        }
    }
    return false;
}
