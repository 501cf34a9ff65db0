#include "reducer/source_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/util.h"
#include "database/memory.h"

#define FILE_SIZE_LIMIT (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void source_file_free(struct source_file *file)
{
    for (size_t i = 0; i < file->count; i++)
        free(file->lines[i]);
    free(file->lines);
    *file = (struct source_file){0};
}

static bool read_lines(struct source_file *file, const char *path, uint64_t *modified)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= FILE_SIZE_LIMIT
                       ? fopen(path, "re")
                       : NULL;
    if (!stream)
        return false;
    *modified = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stream) > 0;) {
        const char *text = line;
        if (!file->count && strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        size_t length = strcspn(text, "\r\n");
        APPEND(file->lines, file->count, memory_check(strndup(text, MIN(length, SOURCE_LINE_LIMIT))));
    }
    free(line);
    fclose(stream);
    return true;
}

static bool is_identifier(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Whether the line has the last word of the function's name, before any parameters. */
static bool mentions(const char *line, const char *function)
{
    const char *end = function, *word = NULL;
    size_t length = 0;
    for (int depth = 0; *end && (depth || !strchr("([.", *end) || end == function); end++) {
        depth += (*end == '<') - (*end == '>');
        if (depth || !is_identifier(*end))
            continue;
        if (end == function || !is_identifier(end[-1]))
            word = end;
        length = end - word + 1;
    }
    for (const char *at = line; word && *at; at++)
        if (strncasecmp(at, word, length) == 0 && !is_identifier(at[length]) &&
            (at == line || !is_identifier(at[-1])))
            return true;
    return false;
}

/* Whether the file has the lines that were sampled, and at least half of its functions where the debug
 * information puts them. The others may come from macros. */
static bool fits(const struct source_file *file, const struct profile *profile, const char *path)
{
    size_t defined = 0, found = 0;
    for (size_t i = 0; i < profile->site_count; i++)
        if (profile->sites[i].file == path && profile->sites[i].line > file->count)
            return false;
    for (const struct profile_function *function = profile->functions;
         function < profile->functions + profile->function_count; function++) {
        if (function->file != path || !function->line || strstr(function->name, "operator") ||
            strchr(function->name, '.'))
            continue;
        defined++;
        found += function->line <= file->count && mentions(file->lines[function->line - 1], function->name);
    }
    return 2 * found >= defined;
}

/* When the oldest binary with code from the file was written; UINT64_MAX if that is unknown. */
static uint64_t time_built(const struct profile *profile, const char *path)
{
    uint64_t built = UINT64_MAX;
    for (size_t i = 0; i < profile->site_count; i++) {
        uint32_t module = profile->functions[profile->sites[i].function].module;
        if (profile->sites[i].file == path && module != PROFILE_NONE && profile->modules[module].file_mtime)
            built = MIN(built, profile->modules[module].file_mtime);
    }
    return built;
}

/* Tries ever shorter ends of the path, so that the folder may be any of those above the file. */
static int find_in_folder(struct source_file *file, const struct profile *profile, const char *path,
                          const char *folder, struct error *refusal)
{
    int result = 0;
    for (const char *end = path; end && result <= 0; end = strchr(end + 1, '/')) {
        char *candidate = memory_format("%s/%s", folder, end + (*end == '/'));
        uint64_t modified;
        if (read_lines(file, candidate, &modified) && (result = fits(file, profile, path) ? 1 : -1) < 0) {
            error_set(refusal, "refused %s: its lines are not those of %s when it was compiled", candidate,
                      path);
            source_file_free(file);
        }
        free(candidate);
    }
    return result;
}

int source_file_find(struct source_file *file, const struct profile *profile, const char *path,
                     const char *const *folders, struct error *refusal)
{
    int result = 0;
    uint64_t modified;
    if (*path == '/' && read_lines(file, path, &modified)) {
        if (modified <= time_built(profile, path))
            return 1;
        result =
            error_set(refusal, "left out the source of %s: it was changed after the program was built", path);
        source_file_free(file);
    }
    for (; folders && *folders && result <= 0; folders++)
        result = find_in_folder(file, profile, path, *folders, refusal) ?: result;
    return result;
}
