/* Writes the archive and removes what has expired. archive_read.c reads it. */
#include "job/archive.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/files.h"
#include "common/process.h"
#include "job/archive_format.h"
#include "job/readers.h"

#define DAY 86400
#define EXPIRY_STAMP "swept"
#define FOLDER_NAMES_MAX 100000
#define LOCK_SECONDS 5
#define SWEEP_SECONDS 600
/* A record with no profile yet may be a running job's. */
#define LONGEST_JOB (90 * DAY)

int archive_prepare(const struct policy *policy, uid_t uid, gid_t gid, struct error *error)
{
    char folder[PATH_MAX];
    if (path_format(folder, error, "%s/%u", policy->archive, uid))
        return -1;
    mode_t mask = umask(022);
    int failed = path_make_parents(folder, 0755, error);
    umask(mask);
    int archive = failed ? -1 : open(policy->archive, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (archive < 0)
        return failed ? -1 : error_errno(error, "cannot open the archive %s", policy->archive);

    /* Root gives nothing away in a folder where someone else could swap the entry meanwhile. */
    struct stat status;
    const char *name = strrchr(folder, '/') + 1;
    if (!fstat(archive, &status) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
        ((mkdirat(archive, name, 0700) && errno != EEXIST) ||
         fchownat(archive, name, uid, gid, AT_SYMLINK_NOFOLLOW)))
        failed = error_errno(error, "cannot make %s", folder);
    close(archive);
    return failed;
}

/* In an archive that all can write, someone may have taken the name; every node then finds the same
 * next one. */
static int make_own_folder(const struct policy *policy, char path[PATH_MAX], struct error *error)
{
    for (int taken = 0; taken < FOLDER_NAMES_MAX; taken++) {
        if (path_format(path, error, taken ? "%s/%u.%d" : "%s/%u", policy->archive, geteuid(), taken))
            return -1;
        struct stat status;
        if ((mkdir(path, 0700) && errno != EEXIST) || lstat(path, &status))
            return error_errno(error, "cannot make %s", path);
        if (status.st_uid == geteuid() && archive_is_user_folder(strrchr(path, '/') + 1, &status))
            return 0;
    }
    return error_set(error, "others have taken every name for a folder in %s", policy->archive);
}

int archive_record_folder(const struct policy *policy, const char *id, char path[PATH_MAX],
                          struct error *error)
{
    char own[PATH_MAX];
    if (!archive_is_job_id(id))
        return error_set(error, "'%.80s' is not a job's id", id);
    if (make_own_folder(policy, own, error) ||
        path_format(path, error, "%s/" ARCHIVE_RECORDS "/%s", own, id) ||
        path_make_parents(path, 0700, error))
        return -1;
    return mkdir(path, 0700) && errno != EEXIST ? error_errno(error, "cannot make %s", path) : 0;
}

static void expire_record(const struct policy *policy, const char *records, const char *id)
{
    char folder[PATH_MAX], profile[PATH_MAX];
    struct error too_long;
    struct stat status;
    if (path_format(folder, &too_long, "%s/%s", records, id) ||
        path_format(profile, &too_long, "%s/profile.h5", folder))
        return;
    bool finished = !lstat(profile, &status);
    int64_t kept = (int64_t)policy->record_expiry + (finished ? 0 : LONGEST_JOB);
    if ((finished || !lstat(folder, &status)) && status.st_mtime + kept < time(nullptr))
        remove_tree(folder);
}

static void expire_folder(const struct policy *policy, const char *folder)
{
    char path[PATH_MAX];
    struct error too_long;
    struct listing names;
    listing_read(&names, AT_FDCWD, folder);
    for (int i = 0; i < names.count; i++) {
        int64_t end = archive_month_end(LISTING_NAME(names, i));
        if (end && end + (int64_t)policy->figures_expiry < time(nullptr) &&
            !path_format(path, &too_long, "%s/%s", folder, LISTING_NAME(names, i)))
            unlink(path);
    }
    listing_free(&names);
    if (path_format(path, &too_long, "%s/" ARCHIVE_RECORDS, folder))
        return;
    listing_read(&names, AT_FDCWD, path);
    for (int i = 0; i < names.count; i++)
        expire_record(policy, path, LISTING_NAME(names, i));
    listing_free(&names);
}

/* An array of 10,000 elements must not list its user's records 10,000 times. */
static bool sweep_is_due(int folder)
{
    struct stat stamp;
    struct error error;
    return (fstatat(folder, EXPIRY_STAMP, &stamp, 0) || stamp.st_mtime + DAY < time(nullptr)) &&
           !file_replace(folder, EXPIRY_STAMP, "", 0, 0600, &error);
}

/* NFS does not append atomically without a lock. Where locks are missing, as on some Lustre mounts,
 * appending is atomic by itself; and a lock that is never released must not hold the epilogue. */
static void lock_for_appending(int fd)
{
    struct flock lock = {.l_type = F_WRLCK};
    uint64_t deadline = process_deadline_in(LOCK_SECONDS);
    for (unsigned pause = 1;
         fcntl(fd, F_SETLK, &lock) && (errno == EAGAIN || errno == EACCES) && process_now() < deadline;)
        process_pause(&pause, 100);
}

static bool ends_mid_line(int fd)
{
    char last = '\n';
    off_t size = lseek(fd, 0, SEEK_END);
    return size > 0 && pread(fd, &last, 1, size - 1) == 1 && last != '\n';
}

static int append_line(int fd, const struct archive_job *job)
{
    char *line = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&line, &size);
    if (!out)
        return -1;
    lock_for_appending(fd);
    if (ends_mid_line(fd))
        fputc('\n', out);
    archive_write_line(out, job);
    errno = ENOSPC; /* what a short write means */
    int status = !fclose(out) && write(fd, line, size) == (ssize_t)size ? 0 : -1;
    free(line);
    return status;
}

static int add_to_month(const struct policy *policy, int folder, const char *path,
                        const struct archive_job *job, struct error *error)
{
    char month[ARCHIVE_MONTH_NAME_SIZE];
    archive_month_name(month, job->end);
    int fd = openat(folder, month, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(error, "cannot open %s/%s", path, month);
    int status = append_line(fd, job) ? error_errno(error, "cannot write %s/%s", path, month)
                                      : readers_grant_one(policy, fd, path, error);
    return close(fd) && !status ? error_errno(error, "cannot write %s/%s", path, month) : status;
}

static int admit_readers(const struct policy *policy, int folder, const char *path, struct error *error)
{
    int status = readers_grant_one(policy, folder, path, error);
    int records = openat(folder, ARCHIVE_RECORDS, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (records >= 0) {
        status |= readers_grant_one(policy, records, path, error);
        close(records);
    }
    return status;
}

int archive_add(const struct policy *policy, const struct archive_job *job, struct error *error)
{
    char path[PATH_MAX];
    if (make_own_folder(policy, path, error))
        return -1;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_errno(error, "cannot open %s", path);
    int status = add_to_month(policy, folder, path, job, error);
    status |= admit_readers(policy, folder, path, error);
    if (sweep_is_due(folder))
        expire_folder(policy, path);
    close(folder);
    return status;
}

static int expire_as_owner(const struct policy *policy, const char *folder, const struct stat *owner,
                           struct error *error)
{
    pid_t child = fork();
    if (child < 0)
        return error_errno(error, "cannot sweep %s", folder);
    if (child == 0) {
        /* The owner can give the folder any group, so the sweep takes one that opens nothing. */
        const gid_t nobody = 65534;
        if (geteuid() != owner->st_uid && (setgroups(0, nullptr) || setgid(nobody) || setuid(owner->st_uid)))
            _exit(EXIT_FAILURE);
        expire_folder(policy, folder);
        _exit(EXIT_SUCCESS);
    }
    int status = process_wait(child, folder, process_deadline_in(SWEEP_SECONDS), error);
    return status > 0 ? error_set(error, "cannot become user %u to sweep %s", owner->st_uid, folder) : status;
}

int archive_expire(const struct policy *policy, struct error *error)
{
    struct listing names;
    if (listing_read(&names, AT_FDCWD, policy->archive))
        return errno == ENOENT ? 0 : error_errno(error, "cannot list the archive %s", policy->archive);
    int status = 0;
    for (int i = 0; i < names.count; i++) {
        char folder[PATH_MAX];
        struct stat owner;
        if (!path_format(folder, error, "%s/%s", policy->archive, LISTING_NAME(names, i)) &&
            !lstat(folder, &owner) && archive_is_user_folder(LISTING_NAME(names, i), &owner) &&
            (geteuid() == 0 || geteuid() == owner.st_uid))
            status |= expire_as_owner(policy, folder, &owner, error);
    }
    listing_free(&names);
    return status;
}
