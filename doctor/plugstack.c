#include "doctor/plugstack.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/files.h"

#define BLANKS " \t\r\n"
#define DEPTH_MAX 8

static void read_file(struct pool *pool, const char *path, struct plugstack *found, int depth);

static void include(struct pool *pool, const char *from, const char *pattern, struct plugstack *found,
                    int depth)
{
    char folder[PATH_MAX];
    glob_t matches;
    path_parent(folder, from);
    if (glob(*pattern == '/' ? pattern : pool_printf(pool, "%s/%s", folder, pattern), 0, nullptr, &matches))
        return;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        read_file(pool, pool_printf(pool, "%s", matches.gl_pathv[i]), found, depth + 1);
    globfree(&matches);
}

static void read_line(struct pool *pool, const char *path, char *line, struct plugstack *found, int depth)
{
    char *rest;
    *strchrnul(line, '#') = '\0';
    const char *verb = strtok_r(line, BLANKS, &rest),
               *target = verb ? strtok_r(nullptr, BLANKS, &rest) : nullptr;
    if (target && strcmp(verb, "include") == 0)
        include(pool, path, target, found, depth);
    if (!target || strcmp(basename(target), PLUGIN_NAME) != 0 || found->lines++)
        return;
    struct stat status;
    found->file = path;
    found->plugin = pool_printf(pool, "%s", target);
    found->required = strcmp(verb, "required") == 0;
    found->changed = stat(path, &status) ? 0 : status.st_mtime;
    for (const char *word; (word = strtok_r(nullptr, BLANKS, &rest));)
        if (strncmp(word, "config=", strlen("config=")) == 0)
            found->config = pool_printf(pool, "%s", word + strlen("config="));
        else
            found->stranger = pool_printf(pool, "%s", word);
}

static void read_file(struct pool *pool, const char *path, struct plugstack *found, int depth)
{
    FILE *file = depth < DEPTH_MAX ? fopen(path, "re") : nullptr;
    if (!file)
        return;
    char *line = nullptr;
    for (size_t size = 0; getline(&line, &size, file) > 0;)
        read_line(pool, path, line, found, depth);
    free(line);
    fclose(file);
}

void plugstack_read(struct pool *pool, const char *path, struct plugstack *found)
{
    read_file(pool, path, found, 0);
}
