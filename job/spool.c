#include "job/spool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/files.h"
#include "common/task.h"

#define ID_LENGTH_MAX 160

int spool_check_id(const char *id, struct error *error)
{
    size_t length = strspn(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-[]");
    if (id[length] || length > ID_LENGTH_MAX || id[0] < '0' || id[0] > '9')
        return error_set(error, "'%s' is no job id", id);
    return 0;
}

static int check_part(const char *path, bool last, bool make, struct error *error)
{
    struct stat status;
    if (make && mkdir(path, 0755) < 0 && !mkdir_found_it(path))
        return error_errno(error, "cannot make the spool %s", path);
    if (lstat(path, &status) < 0)
        return error_errno(error, "cannot use the spool %s", path);
    /* A link is as good as whoever made it, and what it leads to is checked next. */
    bool trusted_owner = status.st_uid == 0 || status.st_uid == geteuid();
    if (trusted_owner && S_ISLNK(status.st_mode)) {
        char target[PATH_MAX];
        if (!realpath(path, target))
            return error_errno(error, "cannot use the spool %s", path);
        return last ? spool_check(target, false, error) : check_part(target, false, false, error);
    }
    if (!trusted_owner)
        return error_set(error, "the spool is not safe: %s belongs to user %d", path, (int)status.st_uid);
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) && (last || !(status.st_mode & S_ISVTX)))
        return error_set(error, "the spool is not safe: other users can write to %s", path);
    return 0;
}

int spool_check(const char *spool, bool make, struct error *error)
{
    for (size_t end = strspn(spool, "/"); spool[end];) {
        char part[PATH_MAX];
        end += strcspn(spool + end, "/");
        if (path_format(part, error, "%.*s", (int)end, spool) < 0)
            return -1;
        end += strspn(spool + end, "/");
        if (check_part(part, !spool[end], make, error) < 0)
            return -1;
    }
    return 0;
}

int spool_retire(const char *spool, const char *id, char retired[PATH_MAX], struct error *error)
{
    char folder[PATH_MAX];
    if (path_format(folder, error, "%s/%s", spool, id) < 0 ||
        path_format(retired, error, "%s~%lld-%d", folder, (long long)time(nullptr), getpid()) < 0)
        return -1;
    return rename(folder, retired) < 0 ? error_errno(error, "cannot rename %s", folder) : 0;
}

time_t spool_ended_at(const char *name)
{
    const char *mark = strchr(basename(name), '~');
    return mark ? strtoll(mark + 1, nullptr, 10) : 0;
}

bool spool_predates_boot(const char *job_folder)
{
    struct timespec uptime;
    struct stat status;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return lstat(job_folder, &status) == 0 && status.st_mtime < time(nullptr) - uptime.tv_sec;
}

static int record_job(const char *spool, const struct facts *facts, struct error *error)
{
    char folder[PATH_MAX], file[PATH_MAX], retired[PATH_MAX];
    if (path_format(folder, error, "%s/%s", spool, facts->id) < 0 ||
        path_format(file, error, "%s/" FACTS_FILE, folder) < 0)
        return -1;
    struct facts known;
    if (facts_read(&known, AT_FDCWD, file, error) == 0) {
        if (known.attempt == facts->attempt && known.start == facts->start && known.uid == facts->uid)
            return 0;
        if (spool_retire(spool, facts->id, retired, error) < 0)
            return -1;
    }
    if (mkdir(folder, 0755) < 0 && errno != EEXIST)
        return error_errno(error, "cannot make %s", folder);

    /* This fails where the scheduler does not run as root, and then the policy must do. */
    char link[PATH_MAX];
    if (path_format(link, error, RUNNING_JOBS "/%s", facts->id) == 0 &&
        spool_check(RUNNING_JOBS, true, error) == 0) {
        unlink(link);
        (void)!symlink(folder, link);
    }
    return facts_write(facts, AT_FDCWD, file, error);
}

int spool_add_job(const char *wished, const struct facts *facts, char spool[PATH_MAX], struct error *error)
{
    char path[PATH_MAX];
    if (spool_check_id(facts->id, error) < 0)
        return -1;
    spool_of_job(facts->id, wished, spool);
    if (spool_check(spool, true, error) < 0 || path_format(path, error, "%s/.lock", spool) < 0)
        return -1;
    /* A job's steps can start together. */
    int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock < 0)
        return error_errno(error, "cannot write to the spool %s", spool);
    flock(lock, LOCK_EX);
    int result = record_job(spool, facts, error);
    close(lock);
    return result;
}

int spool_add_private(const char *spool, const struct facts *facts, const char *tag, char path[PATH_MAX],
                      struct error *error)
{
    if (path_format(path, error, "%s/%s/%s", spool, facts->id, tag) < 0)
        return -1;
    bool made = mkdir(path, 0700) == 0;
    if ((!made && errno != EEXIST) || lchown(path, (uid_t)facts->uid, (gid_t)facts->gid) < 0)
        return error_errno(error, "cannot make %s", path);
    return made;
}

#define COPY_SUFFIX "-" PACKAGE_VERSION ".so"

void spool_collector(const char *spool, unsigned analyses, char preload[PRELOAD_SIZE])
{
    struct error ignored;
    struct statvfs system;
    bool usable = !strpbrk(spool, ": ") && statvfs(spool, &system) == 0 && !(system.f_flag & ST_NOEXEC);
    const char *names[PROBES_MAX + 1];
    size_t count = instructions_libraries(analyses, names);
    for (size_t i = 0; usable && i < count; i++) {
        char installed[PATH_MAX], copy[PATH_MAX];
        usable = path_format(installed, &ignored, PKGLIBDIR "/%s.so", names[i]) == 0 &&
                 path_format(copy, &ignored, "%s/%s" COPY_SUFFIX, spool, names[i]) == 0 &&
                 file_copy(installed, copy, 0644, &ignored) == 0;
    }
    if (usable)
        instructions_preload(preload, analyses, spool, COPY_SUFFIX, &ignored);
}

void spool_of_job(const char *id, const char *fallback, char spool[PATH_MAX])
{
    char link[PATH_MAX];
    struct error ignored;
    /* The links are root's, and another scheduler on this machine may use the same ids. */
    bool linked = geteuid() == 0 && path_format(link, &ignored, RUNNING_JOBS "/%s", id) == 0;
    ssize_t length = linked ? readlink(link, spool, PATH_MAX - 1) : -1;
    if (length < 0) {
        snprintf(spool, PATH_MAX, "%s", fallback);
        return;
    }
    spool[length] = '\0';
    path_parent(spool, spool);
}

void spool_forget_job(const char *id)
{
    char link[PATH_MAX];
    struct error ignored;
    if (path_format(link, &ignored, RUNNING_JOBS "/%s", id) == 0)
        unlink(link);
}

void spool_remove_if_empty(const char *job_folder)
{
    int fd = open(job_folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    struct listing listing;
    listing_read(&listing, fd, ".");
    bool empty = true;
    for (int i = 0; i < listing.count; i++)
        if (unlinkat(fd, LISTING_NAME(listing, i), AT_REMOVEDIR) < 0 && errno != ENOTDIR)
            empty = false;
    /* The facts say whose the rest is, so they go last. */
    for (int i = 0; empty && i < listing.count; i++)
        unlinkat(fd, LISTING_NAME(listing, i), 0);
    listing_free(&listing);
    close(fd);
    rmdir(job_folder);
}
