/* The spool and the archive. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/files.h"
#include "common/util.h"
#include "doctor/checks.h"
#include "job/spool.h"

#define LOCAL_SPOOL "set spool to a folder on a local ext4, XFS or tmpfs"
#define ROOM_FOR_A_RANK (1 << 20)

static const struct {
    unsigned long magic;
    const char *name;
    bool shared; /* or else it copies on write */
} unfit_systems[] = {
    {0x6969, "NFS", true},        {0x0bd00bd0, "Lustre", true}, {0x47504653, "GPFS", true},
    {0x19830326, "BeeGFS", true}, {0x00c36400, "CephFS", true}, {0x9123683e, "Btrfs", false},
    {0x2fc12fc1, "ZFS", false},
};

/* The folder itself, or the one in which the first job will make it. */
static void find_existing(const char *path, char existing[PATH_MAX])
{
    snprintf(existing, PATH_MAX, "%s", path);
    while (access(existing, F_OK) && strcmp(existing, "/") != 0)
        path_parent(existing, existing);
}

static void check_spool_system(struct checkup *checkup, const char *spool, const char *existing)
{
    struct statfs system;
    if (statfs(existing, &system)) {
        note_fault(checkup, "%s: %m\n" LOCAL_SPOOL, existing);
        return;
    }
    for (size_t i = 0; i < ARRAY_SIZE(unfit_systems); i++) {
        if ((unsigned)system.f_type != unfit_systems[i].magic)
            continue;
        if (unfit_systems[i].shared)
            note_fault(checkup, "%s is on %s, and no two nodes may share a spool\n" LOCAL_SPOOL, spool,
                       unfit_systems[i].name);
        else
            note_warning(checkup, "%s is on %s, where a full disk can kill a profiled program\n" LOCAL_SPOOL,
                         spool, unfit_systems[i].name);
    }
    uint64_t room = (uint64_t)system.f_bavail * (uint64_t)system.f_bsize;
    if (system.f_flags & ST_RDONLY)
        note_fault(checkup, "%s is on a read-only file system\n" LOCAL_SPOOL, spool);
    else if (system.f_blocks && room < ROOM_FOR_A_RANK)
        note_fault(checkup, "the file system of %s is full\nmake room, or " LOCAL_SPOOL, spool);
    else if (system.f_blocks && room < checkup->policy->spool_limit)
        note_warning(checkup, "%s has less room than spool_limit\nmake room, or lower spool_limit", spool);
}

static void check_stranded(struct checkup *checkup, const char *spool)
{
    struct listing names;
    listing_read(&names, AT_FDCWD, spool);
    for (int i = 0; i < names.count; i++) {
        const char *name = LISTING_NAME(names, i);
        time_t ended = spool_ended_at(name);
        if (ended && ended + (time_t)checkup->policy->epilogue_deadline < time(nullptr))
            note_warning(checkup,
                         "job %.*s has ended, and its data is still in %s\nmend its results folder; a later "
                         "epilogue, or its user's rankprof reduce, then hands the data in",
                         (int)strcspn(name, "~"), name, spool);
    }
    listing_free(&names);
}

void check_spool(struct checkup *checkup)
{
    if (!checkup->policy || (checkup->cluster && !checkup->runs_jobs))
        return;
    const char *spool = checkup->policy->spool;
    size_t faults = checkup_count(checkup, GRADE_FAULT);
    char existing[PATH_MAX];
    find_existing(spool, existing);
    struct error error;
    struct stat status;
    errno = 0;
    if (!stat(existing, &status) && !S_ISDIR(status.st_mode))
        note_fault(checkup, "%s is not a folder\nremove it, or " LOCAL_SPOOL, existing);
    else if (spool_check(spool, false, &error) && errno != ENOENT)
        note_fault(checkup, "%s\ngive that folder to root, with mode 755", error.text);
    else
        checkup_open_to_all(checkup, existing, S_IXOTH);
    if (strncmp(spool, "/tmp/", strlen("/tmp/")) == 0 ||
        strncmp(spool, "/dev/shm/", strlen("/dev/shm/")) == 0)
        note_warning(
            checkup,
            "a job with a /tmp and /dev/shm of its own cannot see %s\nset spool to a folder elsewhere",
            spool);
    check_spool_system(checkup, spool, existing);
    if (faults == checkup_count(checkup, GRADE_FAULT))
        note_ok(checkup, "%s", spool);
    check_stranded(checkup, spool);
}

static void check_archive_folder(struct checkup *checkup, const char *archive, const struct stat *status)
{
    bool users_make_their_own = (status->st_mode & (S_ISVTX | S_IWOTH)) == (S_ISVTX | S_IWOTH);
    struct statvfs system;
    if (status->st_uid != 0 && status->st_uid != geteuid())
        note_fault(checkup, "%s belongs to user %u, who could remove others' records\nchown root %s", archive,
                   status->st_uid, archive);
    else if (status->st_mode & (S_IWGRP | S_IWOTH) && !users_make_their_own)
        note_fault(checkup, "%s has mode %o, so users could remove each other's records\nchmod 755 %s",
                   archive, status->st_mode & ALLPERMS, archive);
    else if (checkup->runs_jobs && !statvfs(archive, &system) && system.f_flag & ST_RDONLY)
        note_fault(checkup, "%s is mounted read-only\nmount it for writing on every node", archive);
    else if (checkup->runs_jobs && geteuid() == 0 && !users_make_their_own && access(archive, W_OK))
        note_fault(checkup, "root cannot make users' folders in %s\non its file server, run: chmod 1777 %s",
                   archive, archive);
    else if (checkup->policy->readers[0] && getxattr(archive, "system.posix_acl_access", nullptr, 0) < 0 &&
             errno == ENOTSUP)
        note_fault(checkup,
                   "%s has no POSIX access control lists, which readers needs\nmount it with them, or remove "
                   "readers",
                   archive);
    else if (checkup_open_to_all(checkup, archive, S_IROTH | S_IXOTH))
        note_ok(checkup, "%s, inode %ju", archive, (uintmax_t)status->st_ino);
}

void check_archive(struct checkup *checkup)
{
    const char *archive = checkup->policy ? checkup->policy->archive : nullptr;
    if (!archive)
        return;
    struct stat status;
    if (stat(archive, &status))
        note_warning(
            checkup,
            "%s: %m\nmount its file system; the first profiled job then makes it, if root can write there",
            archive);
    else if (!S_ISDIR(status.st_mode))
        note_fault(checkup, "%s is not a folder\nremove it, or set archive to a shared folder", archive);
    else
        check_archive_folder(checkup, archive, &status);
}
