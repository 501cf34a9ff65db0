#include "job/private.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/raw.h"
#include "job/archive.h"
#include "job/describe.h"
#include "job/exchange.h"
#include "job/folder.h"

#define STEP_SUFFIX ".step"
#define PROGRAMS_NAME "programs"

int private_add_step(int fd, const struct job_step *step, const char *profile, struct error *error)
{
    char name[PATH_MAX], text[SPEC_TEXT_SIZE + 16];
    int length = snprintf(text, sizeof text, "%u %s", step->size, profile);
    return path_format(name, error, "%s" STEP_SUFFIX, step->key) < 0
               ? -1
               : file_replace(fd, name, text, (size_t)length, 0600, error);
}

static uint64_t usage_of(int fd, const char *folder)
{
    struct listing listing;
    listing_read(&listing, fd, folder);
    uint64_t bytes = 0;
    for (int i = 0; i < listing.count; i++) {
        char path[PATH_MAX];
        struct error ignored;
        struct stat status;
        if (path_format(path, &ignored, "%s/%s", folder, LISTING_NAME(listing, i)) == 0 &&
            fstatat(fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0)
            bytes += (uint64_t)status.st_blocks * 512;
    }
    listing_free(&listing);
    return bytes;
}

uint64_t private_usage(int fd)
{
    return usage_of(fd, ".") + usage_of(fd, PROGRAMS_NAME);
}

int job_keep_program(const struct job_context *context, const char *private, const char *program,
                     struct error *error)
{
    char folder[PATH_MAX], copy[PATH_MAX];
    struct stat status;
    if (stat(program, &status) < 0)
        return error_errno(error, "cannot read %s", program);
    /* A program with no build id is found by how its name begins, with its time and size. */
    if (path_format(folder, error, "%s/" PROGRAMS_NAME, private) < 0 ||
        path_format(copy, error, "%s/%s%c%lld.%ld-%lld", folder, basename(program), KEPT_COPY_MARK,
                    (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, (long long)status.st_size) < 0)
        return -1;
    if (!context->policy ||
        usage_of(AT_FDCWD, folder) + (uint64_t)status.st_size > context->policy->spool_limit / 2)
        return error_set(error, "the site's spool_limit leaves no room for a copy of %s", program);
    return path_make_parents(copy, 0700, error) < 0 ? -1 : file_copy(program, copy, 0600, error);
}

bool private_has_samples(const char *path)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, path);
    bool found = false;
    for (int i = 0; i < listing.count; i++)
        found |= has_suffix(LISTING_NAME(listing, i), RAW_SUFFIX);
    listing_free(&listing);
    return found;
}

static bool read_step(int fd, const char *name, struct profile_step *step)
{
    char text[SPEC_TEXT_SIZE + 16], *profile;
    struct error ignored;
    struct spec spec;
    if (!has_suffix(name, STEP_SUFFIX) || file_read(fd, name, text, sizeof text, &ignored) < 0)
        return false;
    uint32_t size = (uint32_t)strtoul(text, &profile, 10);
    if (!*profile || spec_parse(&spec, profile + 1, nullptr, &ignored) < 0)
        return false;
    *step = (struct profile_step){
        .key = strndup(name, strlen(name) - strlen(STEP_SUFFIX)),
        .profile = strdup(profile + 1),
        .selection = strdup(spec.ranks),
        .size = size,
        .by_node = spec.nodes[0],
    };
    return true;
}

static struct profile_step *read_steps(int fd, size_t *count)
{
    struct listing listing;
    listing_read(&listing, fd, ".");
    struct profile_step *steps = calloc((size_t)listing.count + 1, sizeof *steps);
    *count = 0;
    for (int i = 0; steps && i < listing.count; i++)
        *count += read_step(fd, LISTING_NAME(listing, i), &steps[*count]);
    listing_free(&listing);
    return steps;
}

static void free_steps(struct profile_step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free((void *)steps[i].key);
        free((void *)steps[i].profile);
        free((void *)steps[i].selection);
    }
    free(steps);
}

static const char *read_cpu_model(char *text, size_t size)
{
    struct error ignored;
    char *model =
        file_read(AT_FDCWD, "/proc/cpuinfo", text, size, &ignored) < 0 ? nullptr : strstr(text, "model name");
    if (!model)
        return nullptr;
    model += strcspn(model, ":");
    model += strspn(model, ": ");
    model[strcspn(model, "\n")] = '\0';
    return model;
}

static int fold(const struct job_context *context, int fd, const char *path, const struct facts *facts,
                struct error *error)
{
    char part[PATH_MAX], programs[PATH_MAX], cpuinfo[1024];
    struct description description;
    if (exchange_node_path(part, facts, NODE_PART, error) < 0 ||
        path_format(programs, error, "%s/" PROGRAMS_NAME, path) < 0 ||
        describe_job(&description, context, facts, error) < 0)
        return -1;
    description.options.search_dirs = (const char *[]){programs, nullptr};
    struct profile_node node = describe_node(facts);
    if (facts->node_cores)
        node.cpu_model = read_cpu_model(cpuinfo, sizeof cpuinfo);
    struct profile_note full = {facts->node,
                                "later steps were not measured, since the job's spool reached the "
                                "site's spool_limit"};
    struct profile_step *steps = read_steps(fd, &description.facts.step_count);
    description.facts.steps = steps;
    description.facts.nodes = &node;
    description.facts.node_count = 1;
    description.facts.notes = &full;
    description.facts.note_count = faccessat(fd, PRIVATE_FULL, F_OK, 0) == 0;
    int result = reducer_fold(fd, facts->node, part, &description.options, nullptr, error);
    free_steps(steps, description.facts.step_count);
    return result;
}

int private_publish(const struct job_context *context, const char *path, const struct facts *facts,
                    bool final, struct error *error)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot open %s", path);
    int result = exchange_register(facts, error) < 0 ? -1 : fold(context, fd, path, facts, error);
    close(fd);
    if (result < 0 || !final)
        return result;
    if (exchange_mark_done(facts, error) < 0)
        return -1;
    private_empty(path);
    return 0;
}

int private_read_facts(const char *path, struct facts *facts, struct error *error)
{
    char file[PATH_MAX];
    return path_format(file, error, "%s/" FACTS_FILE, path) < 0 ? -1
                                                                : facts_read(facts, AT_FDCWD, file, error);
}

int private_claim_results(const struct job_context *context, struct facts *facts, struct error *error)
{
    if (!facts->results[0] && !(context->policy && context->policy->archive))
        return error_set(error, "the policy names no archive for the record of job %s", facts->label);
    if (!facts->results[0] && archive_record_folder(context->policy, facts->label, facts->results, error) < 0)
        return -1;
    return folder_choose(facts, error);
}

void private_empty(const char *path)
{
    /* Without its facts, what a kill leaves of the rest is never published over the whole. */
    char facts[PATH_MAX];
    struct error ignored;
    if (path_format(facts, &ignored, "%s/" FACTS_FILE, path) == 0)
        unlink(facts);
    remove_tree(path);
}
