/* Reads the archive. Root and the site's readers run this on folders that users own, so it follows no
 * link, opens nothing but regular files of the folder's owner, and believes no size. */
#include "job/archive.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "common/files.h"
#include "job/archive_format.h"

#define MONTH (31 * 86400)

struct archive_text {
    struct archive_text *next;
    char bytes[];
};

struct reading {
    struct archive_jobs *all;
    int64_t since;
    uid_t owner;
    size_t allowance; /* the bytes that this owner's files may still take */
};

static int add_job(struct archive_jobs *all, const struct archive_job *job)
{
    if (all->count == all->capacity) {
        size_t capacity = MAX(2 * all->capacity, 1024);
        struct archive_job *grown = reallocarray(all->jobs, capacity, sizeof *grown);
        if (!grown)
            return -1;
        all->jobs = grown;
        all->capacity = capacity;
    }
    all->jobs[all->count++] = *job;
    return 0;
}

/* What follows the last newline is still being written. */
static int add_lines(const struct reading *reading, char *text, size_t size)
{
    const char *limit = text + size;
    for (char *end; (end = memchr(text, '\n', (size_t)(limit - text))); text = end + 1) {
        *end = '\0';
        struct archive_job job = {.uid = reading->owner};
        if (!archive_parse_line(text, &job))
            reading->all->unreadable++;
        else if (job.end >= reading->since && add_job(reading->all, &job))
            return -1;
    }
    return 0;
}

static int read_month(struct reading *reading, int fd)
{
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_uid != reading->owner ||
        (size_t)status.st_size > reading->allowance) {
        reading->all->unreadable++;
        return 0;
    }
    reading->allowance -= (size_t)status.st_size;
    struct archive_text *text = malloc(sizeof *text + (size_t)status.st_size);
    if (!text)
        return -1;
    text->next = reading->all->texts;
    reading->all->texts = text;
    ssize_t size = read(fd, text->bytes, (size_t)status.st_size);
    reading->all->unreadable += size < 0;
    return add_lines(reading, text->bytes, (size_t)MAX(size, 0));
}

static int read_folder(struct reading *reading, int folder)
{
    struct listing names;
    int status = 0;
    listing_read(&names, folder, ".");
    for (int i = names.count - 1; i >= 0 && !status; i--) {
        int64_t end = archive_month_end(LISTING_NAME(names, i));
        if (end <= reading->since || end > time(nullptr) + 2 * MONTH)
            continue;
        int fd =
            openat(folder, LISTING_NAME(names, i), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        reading->all->unreadable += fd < 0;
        if (fd >= 0) {
            status = read_month(reading, fd);
            close(fd);
        }
    }
    listing_free(&names);
    return status;
}

/* Equal ends are in one file, where the later line lies higher in memory. */
static int compare_entries(const void *left, const void *right)
{
    const struct archive_job *a = left, *b = right;
    if (a->uid != b->uid)
        return a->uid < b->uid ? -1 : 1;
    int order = strcmp(a->id, b->id);
    if (order || a->end != b->end)
        return order ? order : a->end < b->end ? -1 : 1;
    return (uintptr_t)a->id < (uintptr_t)b->id ? -1 : 1;
}

static void keep_latest_entries(struct archive_jobs *all)
{
    if (!all->count)
        return;
    qsort(all->jobs, all->count, sizeof *all->jobs, compare_entries);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct archive_job *job = &all->jobs[i];
        if (i + 1 == all->count || job[1].uid != job->uid || strcmp(job[1].id, job->id) != 0)
            all->jobs[kept++] = *job;
    }
    all->count = kept;
}

/* Returns -1 for what is no user's folder, is not the wanted user's, or is closed to the caller. */
static int open_user_folder(const char *path, uid_t only, uid_t *owner)
{
    const char *name = strrchr(path, '/') + 1;
    if (only != ARCHIVE_EVERYONE && strtoul(name, nullptr, 10) != only)
        return -1;
    struct stat status;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && !fstat(folder, &status) && archive_is_user_folder(name, &status)) {
        *owner = status.st_uid;
        return folder;
    }
    if (folder >= 0)
        close(folder);
    return -1;
}

int archive_read(const struct policy *policy, uid_t only, int64_t since, struct archive_jobs *jobs,
                 struct error *error)
{
    *jobs = (struct archive_jobs){};
    struct listing names;
    if (listing_read(&names, AT_FDCWD, policy->archive))
        return errno == ENOENT ? 0 : error_errno(error, "cannot list the archive %s", policy->archive);
    struct reading reading = {jobs, MAX(since, MAX(time(nullptr) - (int64_t)policy->figures_expiry, 0)),
                              ARCHIVE_EVERYONE, 0};
    int status = 0;
    for (int i = 0; i < names.count && !status; i++) {
        char path[PATH_MAX];
        uid_t owner;
        int folder = path_format(path, error, "%s/%s", policy->archive, LISTING_NAME(names, i))
                         ? -1
                         : open_user_folder(path, only, &owner);
        if (folder < 0)
            continue;
        if (owner != reading.owner)
            reading.allowance = ARCHIVE_USER_SIZE_MAX;
        reading.owner = owner;
        status = read_folder(&reading, folder) ? error_errno(error, "cannot read %s", path) : 0;
        close(folder);
    }
    listing_free(&names);
    if (status)
        archive_jobs_free(jobs);
    else
        keep_latest_entries(jobs);
    return status;
}

void archive_jobs_free(struct archive_jobs *jobs)
{
    for (struct archive_text *text = jobs->texts, *next; text; text = next) {
        next = text->next;
        free(text);
    }
    free(jobs->jobs);
    *jobs = (struct archive_jobs){};
}

struct search {
    const char *id;
    char *path;
    uid_t owner, rival; /* ARCHIVE_EVERYONE until one is found */
};

static void note_claim(struct search *search, uid_t owner, const char *folder)
{
    if (search->owner != ARCHIVE_EVERYONE && search->owner != owner)
        search->rival = owner;
    if (search->owner != ARCHIVE_EVERYONE)
        return;
    search->owner = owner;
    snprintf(search->path, PATH_MAX, "%s", folder);
}

static void search_records(const struct policy *policy, uid_t only, struct search *search)
{
    struct listing names;
    listing_read(&names, AT_FDCWD, policy->archive);
    for (int i = 0; i < names.count; i++) {
        char user[PATH_MAX], record[PATH_MAX];
        struct error too_long;
        struct stat status;
        uid_t owner;
        if (path_format(user, &too_long, "%s/%s", policy->archive, LISTING_NAME(names, i)) ||
            path_format(record, &too_long, "%s/" ARCHIVE_RECORDS "/%s", user, search->id))
            continue;
        int folder = open_user_folder(user, only, &owner);
        if (folder < 0)
            continue;
        if (!lstat(record, &status) && S_ISDIR(status.st_mode) && status.st_uid == owner)
            note_claim(search, owner, record);
        close(folder);
    }
    listing_free(&names);
}

static int search_archive(const struct policy *policy, uid_t only, struct search *search, struct error *error)
{
    /* A record comes first, since it is found even when the archive has been moved. */
    search_records(policy, only, search);
    struct archive_jobs all;
    if (archive_read(policy, only, 0, &all, error))
        return -1;
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.jobs[i].id, search->id) == 0)
            note_claim(search, all.jobs[i].uid, all.jobs[i].results);
    archive_jobs_free(&all);
    return 0;
}

int archive_find(const struct policy *policy, const char *id, char path[PATH_MAX], struct error *error)
{
    struct search search = {id, path, ARCHIVE_EVERYONE, ARCHIVE_EVERYONE};
    if (!archive_is_job_id(id))
        return error_set(error, "'%.80s' is not a job's id", id);
    if (search_archive(policy, geteuid(), &search, error) ||
        (search.owner == ARCHIVE_EVERYONE && search_archive(policy, ARCHIVE_EVERYONE, &search, error)))
        return -1;
    if (search.owner == ARCHIVE_EVERYONE)
        return error_set(error, "the archive %s has no job %s that you may read", policy->archive, id);
    /* Anyone can write any id into their own folder. */
    if (search.rival != ARCHIVE_EVERYONE)
        return error_set(error,
                         "users %u and %u both have a job %s; `rankprof jobs --format csv` gives each "
                         "one's results folder",
                         search.owner, search.rival, id);
    struct stat status;
    if (stat(path, &status))
        return error_errno(error, "the results of job %s have expired or moved from %s", id, path);
    if (status.st_uid != search.owner && search.owner != geteuid())
        return error_set(error, "user %u gives %s as the results of job %s, but does not own it",
                         search.owner, path, id);
    return 0;
}
