/* Paths, small files and folder listings. A `directory_fd` may be AT_FDCWD. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "common/error.h"

/* A path that does not fit is an error. */
int path_format(char path[PATH_MAX], struct error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The folder that holds an absolute path. The two may be the same array. */
void path_parent(char parent[PATH_MAX], const char *path);

/* Makes the missing folders above an absolute path. */
int path_make_parents(const char *path, mode_t mode, struct error *error);

/* After mkdir has failed: whether the name is there, which some file systems tell last. Keeps errno. */
bool mkdir_found_it(const char *path);

bool has_suffix(const char *name, const char *suffix);

/* Reads at most size - 1 bytes, adds a NUL and returns their number. Follows no link. */
ssize_t file_read(int directory_fd, const char *name, char *bytes, size_t size, struct error *error);

/* Writes a hidden file in the same folder and renames it, so that readers see all of it or none. */
int file_replace(int directory_fd, const char *name, const void *bytes, size_t size, mode_t mode,
                 struct error *error);

/* As file_replace, unless the copy is there already. */
int file_copy(const char *from, const char *to, mode_t mode, struct error *error);

/* A folder's names, in natural order (2 before 10), without "." and "..". */
struct listing {
    struct dirent **entries;
    int count;
};

/* Leaves the listing empty when it fails, and errno set. */
int listing_read(struct listing *listing, int directory_fd, const char *path);
void listing_free(struct listing *listing);

#define LISTING_NAME(listing, index) ((const char *)(listing).entries[index]->d_name)

/* Removes a file, or a folder with all in it, following no link. Never call it as root on users' files. */
void remove_tree(const char *path);
