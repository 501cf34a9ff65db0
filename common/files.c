#include "common/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

int path_format(char path[PATH_MAX], struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    return length < PATH_MAX ? 0 : error_set(error, "the path %.200s... is too long", path);
}

void path_parent(char parent[PATH_MAX], const char *path)
{
    const char *slash = strrchr(path, '/');
    size_t length = slash && slash > path ? (size_t)(slash - path) : 1;
    memmove(parent, path, length);
    parent[length] = '\0';
}

int path_make_parents(const char *path, mode_t mode, struct error *error)
{
    char parent[PATH_MAX];
    path_parent(parent, path);
    if (access(parent, F_OK) == 0)
        return 0;
    if (strcmp(parent, path) != 0 && path_make_parents(parent, mode, error) < 0)
        return -1;
    if (mkdir(parent, mode) < 0 && errno != EEXIST)
        return error_errno(error, "cannot make the folder %s", parent);
    return 0;
}

bool mkdir_found_it(const char *path)
{
    int cause = errno;
    bool found = cause == EEXIST || access(path, F_OK) == 0;
    errno = cause;
    return found;
}

bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    return length >= tail && strcmp(name + length - tail, suffix) == 0;
}

ssize_t file_read(int directory_fd, const char *name, char *bytes, size_t size, struct error *error)
{
    int fd = openat(directory_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, bytes, size - 1);
    if (length < 0)
        error_errno(error, "cannot read %s", name);
    else
        bytes[length] = '\0';
    if (fd >= 0)
        close(fd);
    return length;
}

static int write_all(int fd, const char *bytes, size_t size)
{
    for (ssize_t written; size; bytes += written, size -= (size_t)written)
        if ((written = write(fd, bytes, size)) < 0)
            return -1;
    return 0;
}

int file_replace(int directory_fd, const char *name, const void *bytes, size_t size, mode_t mode,
                 struct error *error)
{
    /* The pid alone could be another node's too. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char temporary[PATH_MAX];
    int folder_length = (int)(basename(name) - name);
    if (path_format(temporary, error, "%.*s.new-%d-%ld", folder_length, name, getpid(), now.tv_nsec) < 0)
        return -1;
    int fd = openat(directory_fd, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        return error_errno(error, "cannot write %s", name);
    int written = write_all(fd, bytes, size);
    if (close(fd) == 0 && written == 0 && renameat(directory_fd, temporary, directory_fd, name) == 0)
        return 0;
    error_errno(error, "cannot write %s", name);
    unlinkat(directory_fd, temporary, 0);
    return -1;
}

/* Whether the file has the size and the time of change of the original. */
static bool file_is_copy(const char *path, const struct stat *original)
{
    struct stat copy;
    return stat(path, &copy) == 0 && copy.st_size == original->st_size &&
           copy.st_mtim.tv_sec == original->st_mtim.tv_sec &&
           copy.st_mtim.tv_nsec == original->st_mtim.tv_nsec;
}

static int copy_open_file(int fd, const char *to, mode_t mode, struct error *error)
{
    struct stat original = {};
    if (fstat(fd, &original) == 0 && file_is_copy(to, &original))
        return 0;
    void *bytes = mmap(nullptr, (size_t)original.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return error_errno(error, "cannot write %s", to);
    int result = file_replace(AT_FDCWD, to, bytes, (size_t)original.st_size, mode, error);
    munmap(bytes, (size_t)original.st_size);
    if (result == 0 &&
        utimensat(AT_FDCWD, to, (struct timespec[]){original.st_atim, original.st_mtim}, 0) < 0)
        return error_errno(error, "cannot write %s", to);
    return result;
}

int file_copy(const char *from, const char *to, mode_t mode, struct error *error)
{
    int fd = open(from, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot read %s", from);
    int result = copy_open_file(fd, to, mode, error);
    close(fd);
    return result;
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

int listing_read(struct listing *listing, int directory_fd, const char *path)
{
    listing->count = scandirat(directory_fd, path, &listing->entries, is_entry, versionsort);
    if (listing->count >= 0)
        return 0;
    *listing = (struct listing){};
    return -1;
}

void listing_free(struct listing *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    *listing = (struct listing){};
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
