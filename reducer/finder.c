#include "reducer/finder.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fts.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "reducer/debuginfod.h"
#include "reducer/unpack.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct found_file {
    char *path;
    char build_id[BUILD_ID_TEXT_SIZE]; /* or its content id */
    uint64_t size, mtime;
};

struct finder {
    bool debuginfod;
    struct found_file *files;
    size_t file_count;
};

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void list_files(struct finder *finder, const char *const *folders)
{
    /* Links to files are followed, as in a .build-id tree, but not those to folders below the top. */
    FTS *tree = fts_open((char *const *)folders, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        struct elf_file file;
        if ((entry->fts_info != FTS_F && entry->fts_info != FTS_SL) || !elf_file_open(&file, entry->fts_path))
            continue;
        struct found_file found = {
            .path = memory_format("%s", entry->fts_path), .size = file.size, .mtime = file.mtime};
        memcpy(found.build_id, file.build_id, sizeof found.build_id);
        if (!*found.build_id)
            content_id_of_elf(found.build_id, file.elf);
        APPEND(finder->files, finder->file_count, found);
        elf_file_close(&file);
    }
    if (tree)
        fts_close(tree);
}

struct finder *finder_new(const struct reducer_options *options)
{
    struct finder *finder = NEW(struct finder, 1);
    finder->debuginfod = options->debuginfod;
    if (options->search_dirs && *options->search_dirs)
        list_files(finder, options->search_dirs);
    return finder;
}

void finder_free(struct finder *finder)
{
    for (size_t i = 0; i < finder->file_count; i++)
        free(finder->files[i].path);
    free(finder->files);
    free(finder);
}

static bool is_as_it_ran(const struct profile_module *module, uint64_t size, uint64_t mtime)
{
    return module->file_size && size == module->file_size && mtime == module->file_mtime;
}

/* With no build id, the file that ran gives the content id by which its copies are known. */
static bool is_the_build(struct lookup *lookup, const struct elf_file *file)
{
    const char *build_id = linker_build_id(lookup->module);
    if (*build_id || *file->build_id)
        return strcmp(file->build_id, build_id) == 0;
    if (!*lookup->content_id) {
        if (!is_as_it_ran(lookup->module, file->size, file->mtime))
            return false;
        content_id_of_elf(lookup->content_id, file->elf);
        return true;
    }
    char content_id[BUILD_ID_TEXT_SIZE];
    content_id_of_elf(content_id, file->elf);
    return content_id_fits(lookup->content_id, content_id);
}

/* The name of the debug file that the binary asks for, or nullptr. */
static const char *debug_link(const struct lookup *lookup, GElf_Word *checksum)
{
    return lookup->binary.elf ? dwelf_elf_gnu_debuglink(lookup->binary.elf, checksum) : nullptr;
}

/* With no build id, the binary's link to its debug file holds a checksum. */
static bool is_linked_debug_file(const struct lookup *lookup, const struct elf_file *file)
{
    GElf_Word checksum;
    size_t size;
    if (*linker_build_id(lookup->module) || !debug_link(lookup, &checksum))
        return false;
    const char *bytes = elf_rawfile(file->elf, &size);
    return bytes && libdeflate_crc32(0, bytes, size) == checksum;
}

static bool has_dwarf(const struct lookup *lookup)
{
    return elf_has_dwarf(lookup->binary.elf) || elf_has_dwarf(lookup->debug.elf);
}

static bool is_complete(const struct lookup *lookup)
{
    return lookup->binary.elf && has_dwarf(lookup);
}

/* Keeps the file if it adds something, and closes it if not. */
static void keep(struct lookup *lookup, struct elf_file *file)
{
    GElf_Shdr header;
    bool is_debug_file = !elf_section_named(file->elf, ".text", &header) &&
                         elf_next_section_of_type(file->elf, nullptr, SHT_SYMTAB, &header);
    if (!lookup->binary.elf && !is_debug_file) {
        lookup->binary = *file;
    } else if (!has_dwarf(lookup) && (elf_has_dwarf(file->elf) ||
                                      elf_next_section_of_type(file->elf, nullptr, SHT_SYMTAB, &header))) {
        elf_file_close(&lookup->debug);
        lookup->debug = *file;
    } else {
        elf_file_close(file);
    }
}

enum verdict { ABSENT, OTHER_BUILD, ACCEPTED };

static enum verdict try_file(struct lookup *lookup, const char *path)
{
    struct elf_file file;
    if (!elf_file_open(&file, path))
        return ABSENT;
    if (!is_the_build(lookup, &file) && !is_linked_debug_file(lookup, &file)) {
        elf_file_close(&file);
        return OTHER_BUILD;
    }
    /* The collector notes no time for a file with a build id, and source is checked against it. */
    if (!lookup->module->file_mtime) {
        lookup->module->file_mtime = file.mtime;
        lookup->module->file_size = file.size;
    }
    keep(lookup, &file);
    return ACCEPTED;
}

/* Frees the path, which may be nullptr. */
static void try_if_needed(struct lookup *lookup, char *path)
{
    if (path && !is_complete(lookup) && try_file(lookup, path) == OTHER_BUILD)
        APPEND(lookup->warnings, lookup->warning_count,
               memory_format("refused %s: it belongs to another build of %s than the one that ran", path,
                             lookup->module->name));
    free(path);
}

/* Returns the problem, to free(). */
static char *try_where_it_ran(struct lookup *lookup)
{
    const struct profile_module *module = lookup->module;
    if (strcmp(module->path, VDSO_PATH) == 0) {
        if (elf_file_open_vdso(&lookup->binary) && strcmp(lookup->binary.build_id, module->build_id) != 0)
            elf_file_close(&lookup->binary);
        return memory_format("it belongs to another kernel than this machine's");
    }
    char buffer[128];
    switch (try_file(lookup, module->path)) {
    case ABSENT:
        return memory_format("%s cannot be read: %s", module->path, strerror_r(errno, buffer, sizeof buffer));
    case OTHER_BUILD:
        return memory_format("%s is now another build than the one that ran", module->path);
    default:
        return memory_format("%s holds no code", module->path);
    }
}

static bool has_fitting_name(const struct lookup *lookup, const char *path)
{
    GElf_Word checksum;
    const char *name = basename(path), *link = debug_link(lookup, &checksum);
    size_t length = strlen(lookup->module->name);
    return (link && strcmp(name, link) == 0) || (strncmp(name, lookup->module->name, length) == 0 &&
                                                 (!name[length] || strcmp(name + length, ".debug") == 0));
}

static bool looks_like_the_build(const struct lookup *lookup, const struct found_file *file)
{
    if (*lookup->content_id)
        return content_id_fits(lookup->content_id, file->build_id);
    if (*lookup->module->build_id)
        return strcmp(file->build_id, lookup->module->build_id) == 0;
    /* Small programs from one archive can share both size and time. */
    const char *name = lookup->module->name, *found = basename(file->path);
    return strncmp(found, name, strlen(name)) == 0 && found[strlen(name)] == KEPT_COPY_MARK &&
           is_as_it_ran(lookup->module, file->size, file->mtime);
}

/* Files that only have the right name come last, so that they are refused aloud only if nothing fits. */
static void try_search_folders(const struct finder *finder, struct lookup *lookup)
{
    for (size_t i = 0; i < finder->file_count; i++)
        if (looks_like_the_build(lookup, &finder->files[i]))
            try_if_needed(lookup, memory_format("%s", finder->files[i].path));
    for (size_t i = 0; i < finder->file_count; i++)
        if (has_fitting_name(lookup, finder->files[i].path))
            try_if_needed(lookup, memory_format("%s", finder->files[i].path));
}

static char *system_debug_file(const char *build_id)
{
    return strlen(build_id) > 2
               ? memory_format(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2)
               : nullptr;
}

/* The places in which gdb looks. */
static void try_usual_places(struct lookup *lookup)
{
    const char *path = lookup->module->path;
    try_if_needed(lookup, system_debug_file(linker_build_id(lookup->module)));
    GElf_Word checksum;
    const char *link = debug_link(lookup, &checksum);
    int folder_length = (int)(basename(path) - path);
    if (link) {
        try_if_needed(lookup, memory_format("%.*s%s", folder_length, path, link));
        try_if_needed(lookup, memory_format("%.*s.debug/%s", folder_length, path, link));
        try_if_needed(lookup, memory_format(SYSTEM_DEBUG_FOLDER "%.*s%s", folder_length, path, link));
    }
}

static char *download(struct lookup *lookup, char *(*fetch)(const char *, struct error *),
                      const char *build_id)
{
    struct error error;
    char *path = fetch(build_id, &error);
    if (!path && *error.text)
        APPEND(lookup->warnings, lookup->warning_count, memory_format("%s", error.text));
    return path;
}

static void try_debuginfod(struct lookup *lookup)
{
    const char *build_id = linker_build_id(lookup->module);
    if (*build_id && !has_dwarf(lookup))
        try_if_needed(lookup, download(lookup, debuginfod_debug_file, build_id));
    if (*build_id && !lookup->binary.elf)
        try_if_needed(lookup, download(lookup, debuginfod_binary, build_id));
}

/* Frees the path, which may be nullptr. */
static void try_supplement(struct lookup *lookup, char *path, const char *build_id)
{
    if (path && !lookup->supplement.elf && elf_file_open(&lookup->supplement, path) &&
        strcmp(lookup->supplement.build_id, build_id) != 0)
        elf_file_close(&lookup->supplement);
    free(path);
}

/* Returns false if the file needs a supplement that is not found. Left to itself, libdw would take any
 * file of the right name. */
static bool find_supplement(const struct finder *finder, struct lookup *lookup, const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *link = elf_rawdata(elf_section_named(file->elf, ".gnu_debugaltlink", &header), nullptr);
    const char *name = link ? link->d_buf : nullptr, *end = name ? memchr(name, '\0', link->d_size) : nullptr;
    if (!end)
        return true;
    char build_id[BUILD_ID_TEXT_SIZE];
    build_id_format(build_id, (const uint8_t *)end + 1, link->d_size - (end + 1 - name));

    char *real = *name != '/' && file->path ? realpath(file->path, nullptr) : nullptr;
    try_supplement(lookup, memory_format("%.*s%s", real ? (int)(basename(real) - real) : 0, real ?: "", name),
                   build_id);
    free(real);
    try_supplement(lookup, system_debug_file(build_id), build_id);
    for (size_t i = 0; i < finder->file_count; i++)
        if (strcmp(finder->files[i].build_id, build_id) == 0)
            try_supplement(lookup, memory_format("%s", finder->files[i].path), build_id);
    if (finder->debuginfod && !lookup->supplement.elf)
        try_supplement(lookup, download(lookup, debuginfod_debug_file, build_id), build_id);
    if (!lookup->supplement.elf)
        APPEND(lookup->warnings, lookup->warning_count,
               memory_format("no lines for %s: its debug information needs %s with build id %s",
                             lookup->module->name, name, build_id));
    return lookup->supplement.elf;
}

void finder_open_files(const struct finder *finder, struct lookup *lookup)
{
    if (is_content_id(lookup->module->build_id))
        snprintf(lookup->content_id, sizeof lookup->content_id, "%s", lookup->module->build_id);
    char *problem = try_where_it_ran(lookup);
    try_usual_places(lookup);
    try_search_folders(finder, lookup);
    if (finder->debuginfod)
        try_debuginfod(lookup);
    if (!lookup->debug.elf)
        unpack_symbols(&lookup->debug, lookup->binary.elf);
    const struct elf_file *file = elf_has_dwarf(lookup->binary.elf) ? &lookup->binary : &lookup->debug;
    if (elf_has_dwarf(file->elf) && find_supplement(finder, lookup, file))
        lookup->with_dwarf = file->elf;
    lookup->module->problem = pool_text(&lookup->builder.texts, lookup->binary.elf ? "" : problem);
    free(problem);
}
