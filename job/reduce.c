/* Finishing, by hand, what an epilogue or a run could not. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/process.h"
#include "database/profile.h"
#include "job/exchange.h"
#include "job/find.h"
#include "job/finish.h"
#include "job/standalone.h"

/* The nodes of a partition (nullptr for any) that have not handed in all, joined by commas; nullptr when
 * there are none. `moved` is set if they know the folder by a name that no longer leads to it. */
static char *pending_nodes(const char *folder, const char *partition, bool *moved)
{
    char *nodes = nullptr;
    size_t size = 0;
    FILE *out = open_memstream(&nodes, &size);
    struct exchange exchange;
    exchange_open(&exchange, folder);
    struct facts pending;
    for (int i = 0; out && i < exchange.names.count; i++) {
        char known[PATH_MAX];
        if (!exchange_read_pending(&exchange, i, &pending) ||
            (partition && strcmp(pending.partition, partition) != 0))
            continue;
        fprintf(out, "%s%s", ftell(out) ? "," : "", pending.node);
        *moved = *moved || !realpath(pending.results, known) || strcmp(known, folder) != 0;
    }
    exchange_close(&exchange);
    if (out)
        fclose(out);
    if (size)
        return nodes;
    free(nodes);
    return nullptr;
}

static bool read_facts(const char *folder, struct facts *facts)
{
    struct exchange exchange;
    struct error ignored;
    bool found =
        exchange_open(&exchange, folder) && exchange_read_facts(&exchange, folder, facts, &ignored) == 0;
    exchange_close(&exchange);
    return found;
}

static int check_ended(const struct job_context *context, const struct scheduler *scheduler,
                       const char *label, struct error *error)
{
    enum job_state state = find_settled_state(context, scheduler, label);
    if (state == JOB_RUNNING || state == JOB_ENDING)
        return error_set(error,
                         "job %s is still running; 'rankprof report %s' shows what it has measured so far",
                         label, label);
    return 0;
}

static void fetch_from_partition(const struct job_context *context, const struct scheduler *scheduler,
                                 const char *folder, const struct facts *pending)
{
    bool moved = false;
    char *nodes = pending_nodes(folder, pending->partition, &moved), ignored[PATH_MAX];
    struct error error;
    /* Unless it must be named, the job's steps that had another out= keep their own folders. */
    if (nodes && scheduler->collect(context, pending, nodes, moved ? folder : "", ignored, &error) < 0)
        context->say("%s", error.text);
    free(nodes);
}

static int fetch_pending(const struct job_context *context, const struct facts *facts, struct error *error)
{
    if (!facts->scheduler[0])
        return 0;
    const struct scheduler *scheduler = find_scheduler(facts->scheduler, facts->label);
    if (check_ended(context, scheduler, facts->label, error) < 0)
        return -1;
    /* The components of a heterogeneous job can be in several partitions, and no one job spans those. */
    char asked[PATH_MAX] = "", key[FACT_SIZE + 2];
    struct exchange exchange;
    exchange_open(&exchange, facts->results);
    for (int i = 0; i < exchange.names.count; i++) {
        struct facts pending;
        if (!exchange_read_pending(&exchange, i, &pending))
            continue;
        snprintf(key, sizeof key, ",%s,", pending.partition);
        if (strstr(asked, key))
            continue;
        strncat(asked, key, sizeof asked - strlen(asked) - 1);
        fetch_from_partition(context, scheduler, facts->results, &pending);
    }
    exchange_close(&exchange);
    return 0;
}

static int finish_by_hand(const struct job_context *context, const struct facts *facts, struct error *error)
{
    if (finish_results(context, facts, &(struct finishing){.deadline = NO_DEADLINE}, error) < 0)
        return -1;
    char *nodes = pending_nodes(facts->results, nullptr, &(bool){false});
    if (nodes)
        context->say("nothing more has come from %s. The next job to end there hands in what it finds",
                     nodes);
    free(nodes);
    return 0;
}

static int reduce_folder(const struct job_context *context, const char *folder, bool fetch,
                         struct error *error);

static int reduce_elements(const struct job_context *context, const char *folder, struct error *error)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, folder);
    int result = error_set(error, "%s holds no results", folder), failures = 0;
    for (int i = 0; i < listing.count; i++) {
        const char *name = LISTING_NAME(listing, i);
        char element[PATH_MAX];
        if (name[strspn(name, "0123456789-")])
            continue;
        result = 0;
        if (path_format(element, error, "%s/%s", folder, name) < 0 ||
            reduce_folder(context, element, true, error) < 0) {
            context->say("%s", error->text);
            failures++;
        }
    }
    listing_free(&listing);
    return failures ? error_set(error, "%d of the array's elements are not finished", failures) : result;
}

static int reduce_folder(const struct job_context *context, const char *folder, bool fetch,
                         struct error *error)
{
    struct facts facts;
    if (standalone_read_facts(folder, &facts)) {
        if (standalone_is_running(&facts))
            return error_set(error,
                             "the run is still going; 'rankprof report %s' shows what it has measured so far",
                             folder);
        return standalone_publish(context, &facts, true, error) < 0 ? -1
                                                                    : finish_by_hand(context, &facts, error);
    }
    if (read_facts(folder, &facts))
        return fetch && fetch_pending(context, &facts, error) < 0 ? -1
                                                                  : finish_by_hand(context, &facts, error);

    char profile[PATH_MAX];
    if (access(folder, R_OK | X_OK) < 0)
        return error_errno(error, "cannot read %s", folder);
    if (path_format(profile, error, "%s/" PROFILE_FILE_NAME, folder) < 0)
        return -1;
    return access(profile, F_OK) == 0 ? 0 : reduce_elements(context, folder, error);
}

/* For a job whose nodes could not even register in its results folder. */
static int reduce_from_nodes(const struct job_context *context, const char *id,
                             const struct job_reduce *options, char folder[PATH_MAX], struct error *error)
{
    struct facts facts = {};
    char results[PATH_MAX] = "", directory[PATH_MAX] = "";
    SET_TEXT(facts.label, id);
    if (options->results && options->results[0] != '/' && !getcwd(directory, sizeof directory))
        return error_errno(error, "cannot name the current folder");
    if (options->results &&
        path_format(results, error, "%s%s%s", directory, directory[0] ? "/" : "", options->results) < 0)
        return -1;
    const struct scheduler *scheduler = find_scheduler("", id);
    if (check_ended(context, scheduler, id, error) < 0)
        return -1;
    char *remembered = scheduler->nodes(&facts);
    const char *nodes = options->nodes ? options->nodes : remembered;
    folder[0] = '\0';
    int result = nodes ? scheduler->collect(context, &facts, nodes, results, folder, error)
                       : error_set(error,
                                   "no results of job %s are here or in the archive; name its results "
                                   "folder, or its nodes with --nodes",
                                   id);
    if (result == 0 && !folder[0])
        result = error_set(error, "nothing of job %s is left on %s", id, nodes);
    free(remembered);
    return result < 0 ? -1 : reduce_folder(context, folder, false, error);
}

int job_reduce(const struct job_context *context, const char *what, const struct job_reduce *options,
               char folder[PATH_MAX], struct error *error)
{
    bool redirected = options->nodes || options->results;
    if (find_is_job_id(what))
        return redirected || !find_job_folder(context, what, folder)
                   ? reduce_from_nodes(context, what, options, folder, error)
                   : reduce_folder(context, folder, true, error);
    if (redirected)
        return error_set(error, "--nodes and -o go with a job id, and %s is none", what);
    if (!realpath(what, folder))
        return error_errno(error, "cannot read %s", what);
    if (strcmp(basename(folder), PROFILE_FILE_NAME) == 0)
        path_parent(folder, folder);
    return reduce_folder(context, folder, true, error);
}
