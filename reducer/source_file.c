#include "reducer/source_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/files.h"
#include "common/util.h"
#include "database/intern.h"
#include "database/memory.h"
#include "reducer/debuginfod.h"

#define FILE_SIZE_LIMIT (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void source_file_free(struct source_file *file)
{
    for (size_t i = 0; i < file->count; i++)
        free(file->lines[i]);
    free(file->lines);
    *file = (struct source_file){};
}

static bool read_lines(struct source_file *file, const char *path, uint64_t *modified)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= FILE_SIZE_LIMIT
                       ? fopen(path, "re")
                       : nullptr;
    if (!stream)
        return false;
    *modified = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, stream) > 0;) {
        const char *text = line;
        if (!file->count && strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        size_t length = bytes_within(text, strcspn(text, "\r\n"), SOURCE_LINE_LIMIT);
        APPEND(file->lines, file->count, memory_check(strndup(text, length)));
    }
    free(line);
    fclose(stream);
    return true;
}

static bool is_identifier(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

struct word {
    const char *text;
    size_t length;
};

/* The last two words of a function's name, before any parameters. */
struct name {
    struct word scope, own;
};

static struct name split_name(const char *function)
{
    struct name name = {{"", 0}, {"", 0}};
    const char *end = function;
    for (int depth = 0; *end && (depth || !strchr("([.", *end) || end == function); end++) {
        depth += (*end == '<') - (*end == '>');
        if (depth || !is_identifier(*end))
            continue;
        if (end == function || !is_identifier(end[-1]))
            name = (struct name){name.own, {end, 0}};
        name.own.length++;
    }
    return name;
}

static bool mentions(const char *line, struct word word)
{
    for (const char *at = line; word.length && *at; at++)
        if ((at == line || !is_identifier(at[-1])) && strncasecmp(at, word.text, word.length) == 0 &&
            !is_identifier(at[word.length]))
            return true;
    return false;
}

static bool mentions_anywhere(const struct source_file *file, struct word word)
{
    for (size_t i = 0; i < file->count; i++)
        if (mentions(file->lines[i], word))
            return true;
    return false;
}

static bool can_be_checked(const struct profile_function *function, const char *path)
{
    return function->file == path && function->line && !has_suffix(path, ".s") && !has_suffix(path, ".S") &&
           !strstr(function->name, "operator") && !strchr(function->name, '.');
}

static const char *line_of(const struct source_file *file, const struct profile_function *function)
{
    return function->line <= file->count ? file->lines[function->line - 1] : "";
}

/* A method's recorded line is that of its class's name, which may stand on a line of its own. */
static bool is_in_place(const struct source_file *file, const struct profile_function *function)
{
    struct name name = split_name(function->name);
    return mentions(line_of(file, function), name.own) || mentions(line_of(file, function), name.scope);
}

/* Macros and aliases make up names, so any line with a parenthesis may be the function's. */
static bool has_moved(const struct source_file *file, const struct profile_function *function)
{
    return !is_in_place(file, function) && !strchr(line_of(file, function), '(') &&
           mentions_anywhere(file, split_name(function->name).own);
}

/* Whether the file has the lines that were sampled, and at least half of its functions where the debug
 * information puts them. In a file that is `trusted` to be the right one, only those that
 * have clearly moved count against it. */
static bool fits(const struct source_file *file, const struct profile *profile, const char *path,
                 bool trusted)
{
    for (size_t i = 0; i < profile->site_count; i++)
        if (profile->sites[i].file == path && profile->sites[i].line > file->count)
            return false;
    const struct profile_function *function, *end = profile->functions + profile->function_count;
    size_t checked = 0, in_place = 0, moved = 0;
    for (function = profile->functions; function < end; function++) {
        checked += can_be_checked(function, path);
        in_place += can_be_checked(function, path) && is_in_place(file, function);
    }
    if (2 * in_place >= checked || !trusted)
        return 2 * in_place >= checked;
    for (function = profile->functions; function < end && moved <= in_place; function++)
        moved += can_be_checked(function, path) && has_moved(file, function);
    return moved <= in_place;
}

/* The oldest binary with code from the file, or nullptr. */
static const struct profile_module *built_into(const struct profile *profile, const char *path)
{
    const struct profile_module *oldest = nullptr;
    for (size_t i = 0; i < profile->site_count; i++) {
        uint32_t row = profile->functions[profile->sites[i].function].module;
        if (profile->sites[i].file != path || row == PROFILE_NONE)
            continue;
        const struct profile_module *module = &profile->modules[row];
        if (!oldest || !oldest->file_mtime || (module->file_mtime && module->file_mtime < oldest->file_mtime))
            oldest = module;
    }
    return oldest;
}

/* A copy of a binary is younger than its build, so an older file must fit as well. */
static int find_in_place(struct source_file *file, const struct profile *profile, const char *path,
                         struct error *refusal)
{
    uint64_t modified;
    if (*path != '/' || !read_lines(file, path, &modified))
        return 0;
    const struct profile_module *module = built_into(profile, path);
    if ((!module || !module->file_mtime || modified <= module->file_mtime) && fits(file, profile, path, true))
        return 1;
    source_file_free(file);
    return error_set(refusal, "left out the source of %s: it was changed after the program was built", path);
}

static bool find_on_servers(struct source_file *file, const struct profile *profile, const char *path)
{
    const struct profile_module *module = built_into(profile, path);
    struct error ignored;
    uint64_t modified;
    char *copy =
        module && *linker_build_id(module) ? debuginfod_source(module->build_id, path, &ignored) : nullptr;
    bool found = copy && read_lines(file, copy, &modified) && fits(file, profile, path, true);
    if (!found)
        source_file_free(file);
    free(copy);
    return found;
}

/* Tries ever shorter ends of the path, so that the folder may be any of those above the file. */
static int find_in_folder(struct source_file *file, const struct profile *profile, const char *path,
                          const char *folder, struct error *refusal)
{
    int result = 0;
    for (const char *end = path; end && result <= 0; end = strchr(end + 1, '/')) {
        char *candidate = memory_format("%s/%s", folder, end + (*end == '/'));
        uint64_t modified;
        if (read_lines(file, candidate, &modified) &&
            (result = fits(file, profile, path, false) ? 1 : -1) < 0) {
            error_set(refusal, "refused %s: its lines are not those of %s when it was compiled", candidate,
                      path);
            source_file_free(file);
        }
        free(candidate);
    }
    return result;
}

int source_file_find(struct source_file *file, const struct profile *profile, const char *path,
                     const struct reducer_options *options, struct error *refusal)
{
    int result = find_in_place(file, profile, path, refusal);
    for (const char *const *folder = options->source_dirs; folder && *folder && result <= 0; folder++)
        result = find_in_folder(file, profile, path, *folder, refusal) ?: result;
    return result <= 0 && options->debuginfod && find_on_servers(file, profile, path) ? 1 : result;
}
