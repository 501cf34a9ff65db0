#include "reducer/finder.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fts.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/util.h"
#include "database/memory.h"
#include "reducer/debuginfod.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct found_file {
    char *path;
    char build_id[BUILD_ID_TEXT_SIZE];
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
        struct found_file found = {.path = memory_format("%s", entry->fts_path)};
        memcpy(found.build_id, file.build_id, sizeof found.build_id);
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

static bool is_the_build(const struct elf_file *file, const struct profile_module *module)
{
    struct stat status;
    if (*module->build_id || *file->build_id)
        return strcmp(file->build_id, module->build_id) == 0;
    return module->file_size && fstat(file->fd, &status) == 0 &&
           (uint64_t)status.st_size == module->file_size &&
           status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec == module->file_mtime;
}

/* The name of the debug file that the binary asks for, or NULL. */
static const char *debug_link(const struct lookup *lookup, GElf_Word *checksum)
{
    return lookup->binary.elf ? dwelf_elf_gnu_debuglink(lookup->binary.elf, checksum) : NULL;
}

/* With no build id, the binary's link to its debug file holds a checksum. */
static bool is_linked_debug_file(const struct lookup *lookup, const struct elf_file *file)
{
    GElf_Word checksum;
    size_t size;
    if (*lookup->module->build_id || !debug_link(lookup, &checksum))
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
                         elf_next_section_of_type(file->elf, NULL, SHT_SYMTAB, &header);
    if (!lookup->binary.elf && !is_debug_file) {
        lookup->binary = *file;
    } else if (!has_dwarf(lookup) &&
               (elf_has_dwarf(file->elf) || elf_next_section_of_type(file->elf, NULL, SHT_SYMTAB, &header))) {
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
    if (!is_the_build(&file, lookup->module) && !is_linked_debug_file(lookup, &file)) {
        elf_file_close(&file);
        return OTHER_BUILD;
    }
    keep(lookup, &file);
    return ACCEPTED;
}

/* Frees the path, which may be NULL. */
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

/* Files that only have the right name come last, so that they are refused aloud only if nothing fits. */
static void try_search_folders(const struct finder *finder, struct lookup *lookup)
{
    const char *build_id = lookup->module->build_id;
    for (size_t i = 0; *build_id && i < finder->file_count; i++)
        if (strcmp(finder->files[i].build_id, build_id) == 0)
            try_if_needed(lookup, memory_format("%s", finder->files[i].path));
    for (size_t i = 0; i < finder->file_count; i++)
        if (has_fitting_name(lookup, finder->files[i].path))
            try_if_needed(lookup, memory_format("%s", finder->files[i].path));
}

/* The places in which gdb looks. */
static void try_usual_places(struct lookup *lookup)
{
    const char *build_id = lookup->module->build_id, *path = lookup->module->path;
    if (strlen(build_id) > 2)
        try_if_needed(lookup,
                      memory_format(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2));
    GElf_Word checksum;
    const char *link = debug_link(lookup, &checksum);
    int folder_length = (int)(basename(path) - path);
    if (link) {
        try_if_needed(lookup, memory_format("%.*s%s", folder_length, path, link));
        try_if_needed(lookup, memory_format("%.*s.debug/%s", folder_length, path, link));
        try_if_needed(lookup, memory_format(SYSTEM_DEBUG_FOLDER "%.*s%s", folder_length, path, link));
    }
}

static void try_debuginfod(struct lookup *lookup)
{
    const char *build_id = lookup->module->build_id;
    if (*build_id && !has_dwarf(lookup))
        try_if_needed(lookup, debuginfod_fetch(build_id, DEBUGINFOD_DEBUG_FILE));
    if (*build_id && !lookup->binary.elf)
        try_if_needed(lookup, debuginfod_fetch(build_id, DEBUGINFOD_BINARY));
}

void finder_open_files(const struct finder *finder, struct lookup *lookup)
{
    char *problem = try_where_it_ran(lookup);
    try_usual_places(lookup);
    try_search_folders(finder, lookup);
    if (finder->debuginfod)
        try_debuginfod(lookup);
    lookup->module->problem = pool_text(&lookup->builder.texts, lookup->binary.elf ? "" : problem);
    free(problem);
}
