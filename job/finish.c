#include "job/finish.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/process.h"
#include "job/describe.h"
#include "job/exchange.h"
#include "job/lease.h"
#include "job/reports.h"
#include "job/scheduler.h"

/* For a merge with no deadline. It can go on for longer, unless another wants to take over. */
#define LEASE_SECONDS 300

struct inputs {
    char **paths;
    struct profile_node *missing;
    size_t path_count, missing_count;
};

static void free_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->path_count; i++)
        free(inputs->paths[i]);
    for (size_t i = 0; i < inputs->missing_count; i++)
        free((void *)inputs->missing[i].name);
    free(inputs->paths);
    free(inputs->missing);
}

static int add_path(struct inputs *inputs, const char *path, struct error *error)
{
    inputs->paths[inputs->path_count] = strdup(path);
    return inputs->paths[inputs->path_count++] ? 0 : error_errno(error, "cannot list the parts");
}

static int gather_inputs(struct inputs *inputs, const struct exchange *exchange, const char *folder,
                         struct error *error)
{
    size_t most = (size_t)exchange->names.count + 1;
    *inputs =
        (struct inputs){calloc(most, sizeof *inputs->paths), calloc(most, sizeof *inputs->missing), 0, 0};
    if (!inputs->paths || !inputs->missing)
        return error_errno(error, "cannot list the parts");
    char path[PATH_MAX];
    if (path_format(path, error, "%s/" PROFILE_FILE_NAME, folder) < 0 ||
        (access(path, F_OK) == 0 && add_path(inputs, path, error) < 0))
        return -1;
    for (int i = 0; i < exchange->names.count; i++) {
        const char *name = LISTING_NAME(exchange->names, i);
        struct facts pending;
        if (name[0] != '.' && has_suffix(name, NODE_PART)) {
            if (exchange_path(path, folder, name, error) < 0 || add_path(inputs, path, error) < 0)
                return -1;
        } else if (exchange_read_pending(exchange, i, &pending)) {
            struct profile_node *node = &inputs->missing[inputs->missing_count++];
            *node = describe_node(&pending);
            node->name = strdup(pending.node);
            node->missing = true;
        }
    }
    return 0;
}

/* Returns how many inputs could not be read. */
static int merge(const struct job_context *context, const struct facts *facts,
                 const struct exchange *exchange, const char *output, struct error *error)
{
    struct description description;
    if (describe_job(&description, context, facts, error) < 0)
        return -1;
    struct inputs inputs;
    struct reducer_outcome outcome = {};
    int result = gather_inputs(&inputs, exchange, facts->results, error);
    if (result == 0) {
        description.facts.nodes = inputs.missing;
        description.facts.node_count = inputs.missing_count;
        result = reducer_merge((const char *const *)inputs.paths, inputs.path_count, output,
                               &description.options, &outcome, error);
    }
    free_inputs(&inputs);
    return result < 0 ? -1 : (int)outcome.skipped;
}

int finish_snapshot(const struct job_context *context, const struct facts *facts, const char *output,
                    struct error *error)
{
    struct exchange exchange;
    exchange_open(&exchange, facts->results);
    int result = merge(context, facts, &exchange, output, error);
    exchange_close(&exchange);
    return result < 0 ? -1 : 0;
}

static void await_nodes(struct exchange *exchange, const struct facts *facts, uint64_t until)
{
    for (unsigned pause = 0;; process_pause(&pause, 1000)) {
        exchange_open(exchange, facts->results);
        if (!exchange_awaits(exchange, facts->attempt) || process_now() >= until)
            return;
        exchange_close(exchange);
    }
}

/* Returns how many inputs could not be read. */
static int publish_profile(const struct job_context *context, const struct facts *facts,
                           const struct exchange *exchange, const struct lease *lease, struct error *error)
{
    char merged[PATH_MAX], profile[PATH_MAX];
    if (path_format(merged, error, "%s/" EXCHANGE_NAME "/.merged %s", facts->results, lease->holder) < 0 ||
        path_format(profile, error, "%s/" PROFILE_FILE_NAME, facts->results) < 0)
        return -1;
    int skipped = merge(context, facts, exchange, merged, error);
    if (skipped < 0)
        return -1;
    if (skipped)
        context->say("%d of the parts in %s/" EXCHANGE_NAME " could not be read, and are left there", skipped,
                     facts->results);
    if (!lease_is_held(lease))
        skipped = error_set(error, "the merge took too long, and another process has taken it over");
    else if (rename(merged, profile) < 0)
        skipped = error_errno(error, "cannot write %s", profile);
    unlink(merged);
    return skipped;
}

/* A job can give some nodes back, and the others are then not missing. The last of them will merge. */
static bool runs_on_elsewhere(const struct exchange *exchange, const struct facts *facts,
                              const struct finishing *finishing)
{
    return finishing->wait_until && exchange_awaits(exchange, facts->attempt) &&
           strcmp(facts->scheduler, "slurm") == 0 && scheduler_state(facts->label) == JOB_RUNNING;
}

enum outcome { FAILED = -1, NOTHING_NEW, MERGED, MERGED_IN_PART, TOO_EARLY };

static enum outcome finish_with_lease(const struct job_context *context, const struct facts *facts,
                                      const struct finishing *finishing, const struct lease *lease,
                                      struct error *error)
{
    struct exchange exchange;
    await_nodes(&exchange, facts, finishing->wait_until);
    /* An earlier holder may have merged our part already. */
    if (finishing->automatic && !exchange.done) {
        exchange_close(&exchange);
        return NOTHING_NEW;
    }
    if (runs_on_elsewhere(&exchange, facts, finishing)) {
        exchange_close(&exchange);
        return TOO_EARLY;
    }
    int skipped = publish_profile(context, facts, &exchange, lease, error);
    int result = skipped < 0 ? -1 : reports_publish(context, facts, finishing, error);
    if (result == 0 && !skipped)
        exchange_settle(&exchange);
    exchange_close(&exchange);
    return result < 0 ? FAILED : skipped ? MERGED_IN_PART : MERGED;
}

static bool has_new_parts(const char *folder)
{
    struct exchange exchange;
    bool found = exchange_open(&exchange, folder) && exchange.done;
    exchange_close(&exchange);
    return found;
}

/* Returns 1 with the lease, and 0 when the work is another's. */
static int take_lease(const struct job_context *context, const char *folder,
                      const struct finishing *finishing, struct lease *lease, struct error *error)
{
    char path[PATH_MAX], exchange[PATH_MAX];
    if (exchange_path(path, folder, LEASE_NAME, error) < 0 || exchange_path(exchange, folder, "", error) < 0)
        return -1;
    uint64_t now = process_now(), seconds = LEASE_SECONDS, notice_at = process_deadline_in(2);
    if (finishing->deadline != NO_DEADLINE)
        seconds = (finishing->deadline > now ? finishing->deadline - now : 0) / 1000 + 1;
    for (unsigned pause = 0;; process_pause(&pause, 500)) {
        int taken = lease_take(lease, path, seconds, error);
        if (taken < 0 && access(exchange, F_OK) < 0 && errno == ENOENT)
            return 0;
        if (taken || finishing->automatic)
            return taken;
        if (process_now() >= notice_at) {
            context->say("waiting for another process that is merging %s", folder);
            notice_at = NO_DEADLINE;
        }
    }
}

int finish_results(const struct job_context *context, const struct facts *facts,
                   const struct finishing *finishing, struct error *error)
{
    enum outcome outcome;
    bool merged = false;
    /* A node that found the lease taken has left its part to us, however late it came. */
    do {
        struct lease lease;
        int taken = take_lease(context, facts->results, finishing, &lease, error);
        if (taken <= 0)
            return taken;
        outcome = finish_with_lease(context, facts, finishing, &lease, error);
        lease_release(&lease);
        if (outcome == FAILED || outcome == TOO_EARLY)
            return outcome == FAILED ? -1 : 0;
        merged |= outcome != NOTHING_NEW;
    } while (outcome != MERGED_IN_PART && has_new_parts(facts->results));
    exchange_remove_if_idle(facts->results);
    if (merged)
        reports_announce(context, facts, finishing);
    return 0;
}
