/* The calls that open, examine, list, rename and remove files. Parameters that only the C library needs are
 * passed on as words. */
#include <fcntl.h>
#include <sys/stat.h>

#include "collector/io/descriptors.h"
#include "collector/io/wrap.h"

/* An empty path means the descriptor itself. */
static void count_at(struct call *call, int fd, const char *path, int result, bool is_folder)
{
    if (call->thread && result >= 0 && (!path || !*path))
        descriptors_count(call, fd, METADATA);
    else
        call_count_path(call, fd, path, result < 0, is_folder);
}

static void count_status(struct call *call, int fd, const char *path, int result, const struct stat *status)
{
    count_at(call, fd, path, result, call->thread && result == 0 && S_ISDIR(status->st_mode));
}

static int descriptor_of(void *folder)
{
    return folder ? ((int (*)(void *))NEXT_NAMED("dirfd"))(folder) : -1;
}

#define OPEN(name)                                                                                           \
    TIMED(int, name, (const char *path, long a, long b), (path, a, b),                                       \
          descriptors_count_open(&call, result, AT_FDCWD, path))
#define OPEN_AT(name)                                                                                        \
    TIMED(int, name, (int fd, const char *path, long a, long b), (fd, path, a, b),                           \
          descriptors_count_open(&call, result, fd, path))
#define BY_PATH(name, is_folder)                                                                             \
    TIMED(long, name, (const char *path, long a, long b), (path, a, b),                                      \
          count_at(&call, AT_FDCWD, path, (int)result, is_folder))
#define BY_PATH_AT(name, is_folder)                                                                          \
    TIMED(long, name, (int fd, const char *path, long a, long b, long c), (fd, path, a, b, c),               \
          count_at(&call, fd, path, (int)result, is_folder))
#define BY_DESCRIPTOR(name)                                                                                  \
    TIMED(long, name, (int fd, long a, long b), (fd, a, b), descriptors_count(&call, fd, METADATA))
#define BY_FOLDER(name)                                                                                      \
    TIMED(void *, name, (void *folder), (folder), descriptors_count(&call, descriptor_of(folder), METADATA))

#define STAT(name)                                                                                           \
    TIMED(int, name, (const char *path, struct stat *status), (path, status),                                \
          count_status(&call, AT_FDCWD, path, result, status))
#define STAT_AT(name)                                                                                        \
    TIMED(int, name, (int fd, const char *path, struct stat *status, int flags), (fd, path, status, flags),  \
          count_status(&call, fd, path, result, status))

/* What programs that were built before glibc 2.33 call. */
#define OLD_STAT(name)                                                                                       \
    TIMED(int, name, (int version, const char *path, struct stat *status), (version, path, status),          \
          count_status(&call, AT_FDCWD, path, result, status))
#define OLD_STAT_AT(name)                                                                                    \
    TIMED(int, name, (int version, int fd, const char *path, struct stat *status, int flags),                \
          (version, fd, path, status, flags), count_status(&call, fd, path, result, status))
#define OLD_FSTAT(name)                                                                                      \
    TIMED(int, name, (int version, int fd, struct stat *status), (version, fd, status),                      \
          descriptors_count(&call, fd, METADATA))

OPEN(open)
OPEN(open64)
OPEN(__open_2)
OPEN(__open64_2)
OPEN(creat)
OPEN(creat64)
OPEN(mkstemp)
OPEN(mkstemp64)
OPEN(mkstemps)
OPEN(mkstemps64)
OPEN(mkostemp)
OPEN(mkostemp64)
OPEN(mkostemps)
OPEN(mkostemps64)
OPEN_AT(openat)
OPEN_AT(openat64)
OPEN_AT(__openat_2)
OPEN_AT(__openat64_2)
TIMED(void *, opendir, (const char *path), (path),
      descriptors_count_open(&call, descriptor_of(result), AT_FDCWD, path))

STAT(stat)
STAT(stat64)
STAT(lstat)
STAT(lstat64)
STAT_AT(fstatat)
STAT_AT(fstatat64)
OLD_STAT(__xstat)
OLD_STAT(__xstat64)
OLD_STAT(__lxstat)
OLD_STAT(__lxstat64)
OLD_STAT_AT(__fxstatat)
OLD_STAT_AT(__fxstatat64)
OLD_FSTAT(__fxstat)
OLD_FSTAT(__fxstat64)
TIMED(int, statx, (int fd, const char *path, int flags, unsigned mask, struct statx *status),
      (fd, path, flags, mask, status),
      count_at(&call, fd, path, result, !result && S_ISDIR(status->stx_mode)))

BY_PATH(access, false)
BY_PATH(chmod, false)
BY_PATH(chown, false)
BY_PATH(readlink, false)
BY_PATH(remove, false)
BY_PATH(rename, false)
BY_PATH(statfs, false)
BY_PATH(statfs64, false)
BY_PATH(statvfs, false)
BY_PATH(statvfs64, false)
BY_PATH(truncate, false)
BY_PATH(truncate64, false)
BY_PATH(unlink, false)
BY_PATH(utime, false)
BY_PATH(utimes, false)
BY_PATH(mkdir, true)
BY_PATH(rmdir, true)
BY_PATH_AT(faccessat, false)
BY_PATH_AT(fchmodat, false)
BY_PATH_AT(fchownat, false)
BY_PATH_AT(linkat, false)
BY_PATH_AT(readlinkat, false)
BY_PATH_AT(renameat, false)
BY_PATH_AT(renameat2, false)
BY_PATH_AT(utimensat, false)
BY_PATH_AT(unlinkat, a &AT_REMOVEDIR)
BY_PATH_AT(mkdirat, true)
TIMED(int, symlink, (const char *target, const char *path), (target, path),
      count_at(&call, AT_FDCWD, path, result, false))

BY_DESCRIPTOR(fstat)
BY_DESCRIPTOR(fstat64)
BY_DESCRIPTOR(ftruncate)
BY_DESCRIPTOR(ftruncate64)
BY_DESCRIPTOR(fchmod)
BY_DESCRIPTOR(fchown)
BY_DESCRIPTOR(futimens)
BY_DESCRIPTOR(getdents64)
BY_FOLDER(readdir)
BY_FOLDER(readdir64)

#define CLOSE(name, parameter, argument, descriptor)                                                         \
    WRAPPER(int, name, (parameter))                                                                          \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        int closed = descriptor;                                                                             \
        struct file file;                                                                                    \
        bool is_file = descriptors_find(&call, closed, &file);                                               \
        /* Not afterwards, when the number may be another thread's. */                                       \
        descriptors_forget(closed);                                                                          \
        call_start(&call);                                                                                   \
        int result = next(argument);                                                                         \
        call_stop(&call);                                                                                    \
        if (is_file)                                                                                         \
            call_count(&call, &file, METADATA);                                                              \
        return result;                                                                                       \
    }

CLOSE(close, int fd, fd, fd)
CLOSE(closedir, void *folder, folder, descriptor_of(folder))
