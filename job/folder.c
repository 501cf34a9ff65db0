#include "job/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/util.h"
#include "database/profile.h"
#include "job/exchange.h"
#include "job/user.h"
#include "policy/results.h"

#define ARRAY_CLAIM_NAME ".rankprof-array"

enum standing { FOLDER_ABSENT, FOLDER_FREE, FOLDER_OURS, FOLDER_TAKEN };

int folder_plan(const struct policy *policy, const struct spec *spec, struct facts *facts,
                struct error *error)
{
    struct user user;
    user_look_up(facts->uid, &user);
    bool element = facts->array_id[0], in_array;
    struct results_names names = {
        .work_dir = facts->work_dir,
        /* Slurm gives an element an id of its own. PBS's is the label, with the server's name after it. */
        .job_id = element && !strchr(facts->label, '[') ? facts->id : facts->label,
        .array_id = element ? facts->array_id : nullptr,
        .array_element = element ? facts->array_index : nullptr,
        .job_name = facts->name,
        .user = user.name,
        .home = user.home,
    };
    if (policy_results_folder(policy, spec, &names, facts->results, &in_array, error) < 0)
        return -1;
    if (in_array)
        path_parent(facts->array_folder, facts->results);
    return 0;
}

int folder_candidate(const char *wished, const char *label, unsigned number, char path[PATH_MAX],
                     struct error *error)
{
    if (number == 1)
        return path_format(path, error, "%s", wished);
    /* The user may have no right to the neighbours of a folder that they named. */
    if (!label)
        return path_format(path, error, "%s-%u", wished, number);
    return number == 2 ? path_format(path, error, "%s/rankprof-%s", wished, label)
                       : path_format(path, error, "%s/rankprof-%s-%u", wished, label, number - 1);
}

/* Job ids come round again, but a requeued job cannot know when its earlier attempts started. */
static bool is_same_job(const struct facts *facts, const char *label, uint64_t start)
{
    return strcmp(label, facts->label) == 0 &&
           (facts->attempt || !facts->scheduler[0] || start == facts->start);
}

static enum standing standing_by_claim(int folder_fd, const struct facts *facts)
{
    char claim[2 * FACT_SIZE], *label;
    ssize_t length = readlinkat(folder_fd, EXCHANGE_NAME "/" CLAIM_NAME, claim, sizeof claim - 1);
    if (length < 0)
        return errno == ENOENT ? FOLDER_FREE : FOLDER_TAKEN;
    claim[length] = '\0';
    uint64_t start = strtoull(claim, &label, 10);
    return *label && is_same_job(facts, label + 1, start) ? FOLDER_OURS : FOLDER_TAKEN;
}

static bool holds_results(int folder_fd)
{
    static const char *const names[] = {PROFILE_FILE_NAME, REPORT_TEXT_NAME, REPORT_HTML_NAME};
    bool used = false;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        used |= fstatat(folder_fd, names[i], &(struct stat){}, AT_SYMLINK_NOFOLLOW) == 0;
    return used;
}

static enum standing standing_by_files(int folder_fd, const char *folder, const struct facts *facts)
{
    if (fstatat(folder_fd, ARRAY_CLAIM_NAME, &(struct stat){}, AT_SYMLINK_NOFOLLOW) == 0)
        return FOLDER_TAKEN;
    if (!holds_results(folder_fd))
        return FOLDER_FREE;

    char path[PATH_MAX];
    struct error ignored;
    if (!facts->scheduler[0] || path_format(path, &ignored, "%s/" PROFILE_FILE_NAME, folder) < 0)
        return FOLDER_TAKEN;
    struct profile *profile = profile_open(path, &ignored);
    if (!profile)
        return FOLDER_TAKEN;
    bool ours = is_same_job(facts, profile->job.id, profile->job.start / NS_PER_SECOND);
    profile_close(profile);
    return ours ? FOLDER_OURS : FOLDER_TAKEN;
}

static bool is_foreign(int folder_fd, const char *name)
{
    struct stat status;
    return fstatat(folder_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (status.st_uid != geteuid() || !S_ISDIR(status.st_mode));
}

static enum standing standing_of(const char *folder, const struct facts *facts, bool just_made)
{
    int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return lstat(folder, &(struct stat){}) < 0 ? FOLDER_ABSENT : FOLDER_TAKEN;
    /* Some file systems give what we make to another owner. */
    bool foreign = !just_made && (is_foreign(fd, ".") || is_foreign(fd, EXCHANGE_NAME));
    enum standing standing = foreign ? FOLDER_TAKEN : standing_by_claim(fd, facts);
    if (standing == FOLDER_FREE)
        standing = standing_by_files(fd, folder, facts);
    close(fd);
    return standing;
}

/* Returns 1, or 0 when something has that name already. */
static int make_folder(const char *folder, struct error *error)
{
    if (path_make_parents(folder, 0755, error) < 0)
        return -1;
    if (mkdir(folder, 0700) == 0)
        return 1;
    return mkdir_found_it(folder) ? 0 : error_errno(error, "cannot make the results folder %s", folder);
}

int folder_claim(const char *folder, const struct facts *facts, struct error *error)
{
    char exchange[PATH_MAX], link[PATH_MAX], claim[2 * FACT_SIZE];
    if (exchange_path(exchange, folder, "", error) < 0 || exchange_path(link, folder, CLAIM_NAME, error) < 0)
        return -1;
    int made = make_folder(folder, error);
    if (made < 0)
        return -1;
    if (standing_of(folder, facts, made) == FOLDER_TAKEN)
        return 0;

    snprintf(claim, sizeof claim, "%" PRIu64 " %s", facts->start, facts->label);
    if ((mkdir(exchange, 0700) == 0 || errno == EEXIST) && symlink(claim, link) == 0)
        return 1;
    if (errno != EEXIST)
        return error_errno(error, "cannot write to the results folder %s", folder);
    return standing_of(folder, facts, made) == FOLDER_OURS;
}

bool folder_is_for_array(const char *folder)
{
    char claim[PATH_MAX];
    struct error ignored;
    return path_format(claim, &ignored, "%s/" ARRAY_CLAIM_NAME, folder) == 0 &&
           lstat(claim, &(struct stat){}) == 0;
}

static bool is_named_by_user(const char *folder)
{
    return strncmp(basename(folder), "rankprof-", strlen("rankprof-")) != 0;
}

/* The claim is "SUBMITTED ID". It stays, since an array's last element can start weeks after its first. A
 * time of 0 fits any: a requeued element no longer knows when the array was submitted. */
static bool claim_for_array(int folder_fd, const struct facts *facts)
{
    char claim[2 * FACT_SIZE], *id;
    uint64_t submitted = facts->attempt ? 0 : facts->submitted;
    snprintf(claim, sizeof claim, "%" PRIu64 " %s", submitted, facts->array_id);
    if (!holds_results(folder_fd) && faccessat(folder_fd, EXCHANGE_NAME, F_OK, 0) < 0 &&
        symlinkat(claim, folder_fd, ARRAY_CLAIM_NAME) == 0)
        return true;
    ssize_t length = readlinkat(folder_fd, ARRAY_CLAIM_NAME, claim, sizeof claim - 1);
    claim[length < 0 ? 0 : length] = '\0';
    uint64_t claimed = strtoull(claim, &id, 10);
    return *id && strcmp(id + 1, facts->array_id) == 0 && (!claimed || !submitted || claimed == submitted);
}

/* Moves the element's plan into the first candidate for the array's folder that is the array's or free. */
static int choose_array_folder(struct facts *facts, struct error *error)
{
    const char *id = is_named_by_user(facts->array_folder) ? facts->array_id : nullptr;
    for (unsigned number = 1; number < FOLDER_CANDIDATES; number++) {
        char path[PATH_MAX], element[PATH_MAX];
        if (folder_candidate(facts->array_folder, id, number, path, error) < 0 ||
            path_format(element, error, "%s/%s", path, basename(facts->results)) < 0)
            return -1;
        int made = make_folder(path, error);
        if (made < 0)
            return -1;
        int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0)
            continue;
        bool claimed = (made || !is_foreign(fd, ".")) && claim_for_array(fd, facts);
        close(fd);
        if (claimed) {
            SET_TEXT(facts->array_folder, path);
            SET_TEXT(facts->results, element);
            return 0;
        }
        if (made && rmdir(path) == 0)
            return error_set(error, "cannot write to the results folder %s", path);
    }
    return error_set(error, "%s and all like it hold other results", facts->array_folder);
}

static int candidate_for(const struct facts *facts, unsigned number, char path[PATH_MAX], struct error *error)
{
    bool named_by_user = !facts->array_folder[0] && !facts->by_default && is_named_by_user(facts->results);
    return folder_candidate(facts->results, named_by_user ? facts->label : nullptr, number, path, error);
}

bool folder_find(struct facts *facts)
{
    char path[PATH_MAX], found[PATH_MAX] = "";
    struct error ignored;
    for (unsigned number = 1; number < FOLDER_CANDIDATES && candidate_for(facts, number, path, &ignored) == 0;
         number++) {
        enum standing standing = standing_of(path, facts, false);
        if (standing == FOLDER_ABSENT)
            break;
        if (standing == FOLDER_OURS)
            SET_TEXT(found, path);
    }
    if (found[0])
        SET_TEXT(facts->results, found);
    return found[0];
}

int folder_choose(struct facts *facts, struct error *error)
{
    if (facts->array_folder[0] && choose_array_folder(facts, error) < 0)
        return -1;
    folder_find(facts);
    for (unsigned number = 1; number < FOLDER_CANDIDATES; number++) {
        char path[PATH_MAX];
        int claimed = candidate_for(facts, number, path, error) < 0 ? -1 : folder_claim(path, facts, error);
        if (claimed > 0)
            SET_TEXT(facts->results, path);
        if (claimed)
            return claimed < 0 ? -1 : 0;
    }
    return error_set(error, "%s and all like it hold other results", facts->results);
}

int folder_check_writable(const char *folder, struct error *error)
{
    char existing[PATH_MAX], probe[PATH_MAX];
    SET_TEXT(existing, folder);
    while (access(existing, F_OK) < 0 && errno == ENOENT && strcmp(existing, "/") != 0)
        path_parent(existing, existing);
    if (path_format(probe, error, "%s/.rankprof-XXXXXX", existing) < 0)
        return -1;
    if (!mkdtemp(probe))
        return error_errno(error, "cannot write results to %s", existing);
    rmdir(probe);
    return 0;
}

int folder_write(const char *folder, const char *name, int (*write)(void *, FILE *, struct error *),
                 void *argument, struct error *error)
{
    char path[PATH_MAX], *bytes = nullptr;
    size_t size = 0;
    if (path_format(path, error, "%s/%s", folder, name) < 0)
        return -1;
    FILE *out = open_memstream(&bytes, &size);
    if (!out)
        return error_errno(error, "cannot write %s", path);
    int result = write(argument, out, error);
    if (fclose(out) != 0)
        result = error_errno(error, "cannot write %s", path);
    if (result == 0)
        result = file_replace(AT_FDCWD, path, bytes, size, 0600, error);
    free(bytes);
    return result;
}
