/* The start of a job, or of one of its steps, on a node. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/process.h"
#include "common/rankset.h"
#include "common/task.h"
#include "job/archive.h"
#include "job/exchange.h"
#include "job/folder.h"
#include "job/instructions.h"
#include "job/order.h"
#include "job/paranoid.h"
#include "job/private.h"
#include "job/spool.h"
#include "job/user.h"

/* How long a step's start waits for shared storage. */
#define BEGIN_SECONDS 10
/* With less than this for each rank, a profile would be mostly <truncated>. */
#define LEAST_BUDGET (128 << 10)
#define NAME_SIZE (STEP_NAME_SIZE + 32)

struct beginning {
    const struct decision *decision;
    const struct job_step *step;
    struct facts facts;
    char spool[PATH_MAX], private[PATH_MAX], collector[PRELOAD_SIZE];
    FILE *environment;
};

/* Steps of one job can send their results to different places. */
static void name_tag(const struct decision *decision, char tag[NAME_SIZE])
{
    if (decision->verdict == VERDICT_DEFAULT)
        snprintf(tag, NAME_SIZE, DEFAULT_TAG);
    else if (!decision->spec.out[0])
        snprintf(tag, NAME_SIZE, "asked");
    else
        snprintf(tag, NAME_SIZE, "out-%016" PRIx64, hash_text(decision->spec.out));
}

/* Whether the ranks are those of an mpirun, which spans the job and not the scheduler's step. */
static bool spans_job(const struct job_step *step)
{
    return !step || !step->key || step->script || task_is_launcher(step->program);
}

static void name_mark(const struct spec *spec, const struct job_step *step, char mark[NAME_SIZE])
{
    if (spans_job(step))
        snprintf(mark, NAME_SIZE, "%016" PRIx64 ".selected", hash_text(spec->nodes));
    else
        snprintf(mark, NAME_SIZE, "%s.selected", step->key);
}

static int print_variable(void *out, const char *name, const char *value)
{
    return fprintf(out, "%s=%s\n", name, value) < 0 ? -1 : 0;
}

static void print_environment(const struct decision *decision, const struct job_step *step,
                              const char *private, const char *collector, uint64_t budget, FILE *out)
{
    fprintf(out, "LD_PRELOAD=%s\n" ENV_SCHEDULED "=1\n" ENV_SPOOL "=%s\n", collector, private);
    fprintf(out, ENV_BUDGET "=%" PRIu64 "\n", budget);
    instructions_give(&decision->spec, print_variable, out);
    if (decision->verdict == VERDICT_DEFAULT)
        fputs(ENV_BY_DEFAULT "=1\n", out);
    if (decision->skip_programs[0])
        fprintf(out, ENV_SKIP "=%s\n", decision->skip_programs);
    if (decision->spec.nodes[0]) {
        char mark[NAME_SIZE];
        name_mark(&decision->spec, step, mark);
        fprintf(out, ENV_NODE_MARK "=%s\n", mark);
    }
    fflush(out);
}

static bool selects_node(const struct beginning *beginning)
{
    const struct job_step *step = beginning->step;
    uint32_t index = spans_job(step) ? (uint32_t)beginning->facts.node_index : step->node_index;
    return spec_selects_node(&beginning->decision->spec, beginning->facts.node, index);
}

static int mark_node(int fd, const struct beginning *beginning, struct error *error)
{
    const struct spec *spec = &beginning->decision->spec;
    if (!spec->nodes[0] || !selects_node(beginning))
        return 0;
    char mark[NAME_SIZE];
    name_mark(spec, beginning->step, mark);
    return file_replace(fd, mark, "", 0, 0600, error);
}

/* A listed step's ranks are reported as lost if nothing comes of them. */
static bool is_listed(const struct beginning *beginning)
{
    const struct job_step *step = beginning->step;
    const struct decision *decision = beginning->decision;
    if (!step->key || task_is_launcher(step->program) || decision->skip_programs[0])
        return false;
    return !step->script || (rankset_contains(decision->spec.ranks, 0) && selects_node(beginning));
}

/* Only a warning, since a task may be a script whose mpirun starts more ranks. */
static void check_ranks(const struct job_context *context, const struct beginning *beginning)
{
    const struct job_step *step = beginning->step;
    const char *ranks = beginning->decision->spec.ranks;
    if (spans_job(step) || step->inherits || step->node_index || !step->size)
        return;
    for (uint32_t rank = 0; rank < step->size; rank++)
        if (rankset_contains(ranks, rank))
            return;
    context->say("rank=%s selects none of this step's tasks: ranks count from 0, and its last is %u", ranks,
                 step->size - 1);
}

static int instruct_tasks(const struct job_context *context, int fd, const struct beginning *beginning,
                          struct error *error)
{
    const struct job_step *step = beginning->step;
    if ((is_listed(beginning) && private_add_step(fd, step, beginning->facts.profile, error) < 0) ||
        mark_node(fd, beginning, error) < 0)
        return -1;

    uint64_t ranks = spans_job(step) ? beginning->facts.node_allocation : step->size_on_node;
    ranks = ranks ? ranks : 1;
    uint64_t limit = context->policy->spool_limit, used = private_usage(fd);
    uint64_t budget = policy_rank_budget(context->policy, (uint32_t)ranks);
    uint64_t left = used < limit ? (limit - used) / ranks : 0;
    if (left < budget && left < LEAST_BUDGET) {
        file_replace(fd, PRIVATE_FULL, "", 0, 0600, error);
        return error_set(error, "the job's spool has reached the site's spool_limit");
    }
    print_environment(beginning->decision, step, beginning->private, beginning->collector,
                      left < budget ? left : budget, beginning->environment);
    return 0;
}

static int join_results(const struct job_context *context, int fd, struct facts *facts, struct error *error)
{
    if (private_claim_results(context, facts, error) < 0 || exchange_register(facts, error) < 0)
        return -1;
    return facts_write(facts, fd, FACTS_FILE, error);
}

/* Shared storage comes last, so that the step is measured even when that hangs. */
static int prepare_private(const struct job_context *context, int fd, struct beginning *beginning,
                           struct error *error)
{
    struct facts *facts = &beginning->facts, known;
    if (facts_read(&known, fd, FACTS_FILE, error) == 0) {
        /* Steps that only the collector knows of have the profile of the job, not of an earlier srun. */
        if (spans_job(beginning->step) && strcmp(known.profile, facts->profile) != 0) {
            SET_TEXT(known.profile, facts->profile);
            facts_write(&known, fd, FACTS_FILE, error);
        }
        return instruct_tasks(context, fd, beginning, error);
    }
    if ((!facts->by_default && folder_plan(context->policy, &beginning->decision->spec, facts, error) < 0) ||
        facts_write(facts, fd, FACTS_FILE, error) < 0 || instruct_tasks(context, fd, beginning, error) < 0)
        return -1;
    order_inherit_on_node(beginning->private);
    if (join_results(context, fd, facts, error) == 0)
        order_inherit_from_results(beginning->private, facts);
    else if (facts->node_index < EXCUSING_NODES)
        context->say("%s. The job is measured all the same; if that is not mended when it ends, run: "
                     "rankprof reduce %s -o DIR",
                     error->text, facts->label);
    return 0;
}

static int begin_as_user(const struct job_context *context, void *argument, struct error *error)
{
    struct beginning *beginning = argument;
    int fd = open(beginning->private, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot open %s", beginning->private);
    check_ranks(context, beginning);
    int result = prepare_private(context, fd, beginning, error);
    close(fd);
    return result;
}

static int prepare_archive(const struct job_context *context, void *argument, struct error *error)
{
    const struct facts *facts = argument;
    return archive_prepare(context->policy, (uid_t)facts->uid, (gid_t)facts->gid, error);
}

static int begin_profiled(const struct job_context *context, struct beginning *beginning, struct error *error)
{
    const struct decision *decision = beginning->decision;
    const struct policy *policy = context->policy;
    struct facts *facts = &beginning->facts;
    name_tag(decision, facts->tag);
    if (instructions_preload(beginning->collector, decision->spec.analyses, PKGLIBDIR, ".so", error) < 0)
        return -1;
    int added = spool_add_private(beginning->spool, facts, facts->tag, beginning->private, error);
    if (added < 0)
        return -1;
    /* In a process of its own, since shared storage can hang. A failure shows when the archive is used. */
    if (added && policy->archive)
        user_run(context, &(struct facts){.uid = geteuid(), .gid = getegid()}, prepare_archive, facts,
                 process_deadline_in(BEGIN_SECONDS), error);
    spool_collector(beginning->spool, decision->spec.analyses, beginning->collector);
    if (decision->open_perf_events && paranoid_open(facts->id, error) < 0)
        context->say("%s", error->text);

    spec_format(&decision->spec, facts->profile);
    facts->by_default = decision->verdict == VERDICT_DEFAULT;
    facts->min_run_time = decision->min_run_time;
    if (facts->by_default)
        facts->command[0] = facts->output[0] = '\0';
    return user_run(context, facts, begin_as_user, beginning, process_deadline_in(BEGIN_SECONDS), error);
}

static void decide(const struct job_context *context, const struct error *policy_error,
                   const struct facts *facts, const char *profile, struct decision *decision)
{
    struct policy_job job = {
        .profile = profile,
        .uid = (uid_t)facts->uid,
        .gid = (gid_t)facts->gid,
        .account = facts->account,
        .partition = facts->partition,
        .id = facts->label,
    };
    policy_decide(context->policy, policy_error, &job, decision);
}

int job_begin(const struct job_context *context, const struct error *policy_error, const struct facts *facts,
              const char *profile, const struct job_step *step, FILE *environment, enum verdict *verdict,
              struct error *error)
{
    if (paranoid_restore(facts->id, error) < 0)
        context->say("%s", error->text);
    struct decision decision;
    decide(context, policy_error, facts, profile, &decision);
    /* An edit of the policy must not fail a job that has run for days. */
    if (decision.verdict == VERDICT_REFUSED && step->inherits) {
        *error = decision.message;
        return -1;
    }
    if (decision.verdict == VERDICT_ASKED || decision.verdict == VERDICT_DEFAULT)
        policy_verify_node(&decision, facts->node, facts->why_shared[0] ? facts->why_shared : nullptr);
    *verdict = decision.verdict;
    if (decision.verdict == VERDICT_REFUSED) {
        *error = decision.message;
        return 0;
    }
    if (!context->policy || !context->policy->enabled)
        return 0;
    struct beginning beginning = {
        .decision = &decision, .step = step, .facts = *facts, .environment = environment};
    /* Also for a job that is left alone: its next steps then need not ask the scheduler again. */
    if (spool_add_job(context->policy->spool, facts, beginning.spool, error) < 0)
        return -1;
    return decision.verdict == VERDICT_UNPROFILED ? 0 : begin_profiled(context, &beginning, error);
}
