#include "policy/trust.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int check_entry(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status))
        return error_errno(error, "cannot examine %s", path);
    if (status.st_uid != 0 && status.st_uid != geteuid())
        return error_set(error, "%s belongs to user %u, who could change it; run: chown root %s", path,
                         status.st_uid, path);
    bool is_folder = S_ISDIR(status.st_mode);
    if (S_ISLNK(status.st_mode) || (is_folder && status.st_mode & S_ISVTX))
        return 0;
    /* Root's group, or with a private cluster the user's own, may have folders on the way. */
    bool own_group = is_folder && (status.st_gid == 0 || (geteuid() != 0 && status.st_gid == getegid()));
    if (status.st_mode & (own_group ? S_IWOTH : S_IWOTH | S_IWGRP))
        return error_set(error, "others can write %s (mode %o); run: chmod go-w %s", path,
                         status.st_mode & ALLPERMS, path);
    return 0;
}

static int check_upwards(char *path, struct error *error)
{
    for (; !check_entry(path, error); path = dirname(path))
        if (strcmp(path, "/") == 0 || strcmp(path, ".") == 0)
            return 0;
    return -1;
}

int trust_check(const char *path, struct error *error)
{
    char given[PATH_MAX], real[PATH_MAX];
    if (!realpath(path, real))
        return error_errno(error, "cannot find %s", path);
    snprintf(given, sizeof given, "%s", path);
    bool through_links = strcmp(given, real) != 0;
    return check_upwards(real, error) || (through_links && check_upwards(given, error)) ? -1 : 0;
}
