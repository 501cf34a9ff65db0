#include "job/pbs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/nodeset.h"
#include "common/process.h"
#include "job/find.h"
#include "job/folder.h"
#include "job/order.h"

#define QUERY_SECONDS 20
#define SPAWN_SECONDS 600
/* The adapter gives up sooner: 300 s in the queue, and then its job's walltime. */
#define COLLECT_SECONDS 1200

static const char adapter[] = PBS_ADAPTER;

bool pbs_is_configured(void)
{
    const char *conf = getenv("PBS_CONF_FILE");
    return access(conf ? conf : "/etc/pbs.conf", F_OK) == 0;
}

bool pbs_node_takes_jobs(const char *state)
{
    return !strstr(state, "down") && !strstr(state, "offline") && !strstr(state, "unknown");
}

static int run_adapter(const char *const *argv, uint64_t seconds, struct process_output *output,
                       struct error *error)
{
    int status = process_run(argv, nullptr, process_deadline_in(seconds), output, error);
    if (status > 0) {
        const char *text = output->err + strcspn(output->err, " "); /* past the adapter's name */
        text += *text == ' ';
        error_set(error, "%.*s", (int)strcspn(text, "\n"), *text ? text : "PBS refused");
    }
    return status ? -1 : 0;
}

static enum job_state state_named(const char *letter)
{
    if (!*letter || strchr("FXM", *letter))
        return JOB_OVER;
    return *letter == 'E' ? JOB_ENDING : strchr("RSUB", *letter) ? JOB_RUNNING : JOB_WAITING;
}

/* Fills in what PBS knows of the job facts->label. `nodes`, unless nullptr, gets a list to free, or nullptr.
 */
static enum job_state query(struct facts *facts, char **nodes)
{
    struct process_output output = {};
    struct error ignored;
    const char *argv[] = {adapter, "job", "--", facts->label, nullptr};
    char *rest = pbs_is_configured() && run_adapter(argv, QUERY_SECONDS, &output, &ignored) == 0 ? output.out
                                                                                                 : nullptr;
    const char *letter = strsep(&rest, "\n"), *hosts = strsep(&rest, "\n");
    enum job_state state = letter ? state_named(letter) : JOB_UNKNOWN;
    if (nodes)
        *nodes = hosts && *hosts ? strdup(hosts) : nullptr;
    for (const char *item; (item = strsep(&rest, "\n")) && *item;)
        facts_set(facts, item, &ignored);
    process_output_free(&output);
    return state;
}

static enum job_state state_of(const char *label)
{
    struct facts facts = {};
    SET_TEXT(facts.label, label);
    return query(&facts, nullptr);
}

static bool recall(struct facts *facts)
{
    struct facts known = {};
    SET_TEXT(known.label, facts->label);
    query(&known, nullptr);
    SET_TEXT(facts->work_dir, known.work_dir);
    SET_TEXT(facts->name, known.name);
    return known.work_dir[0];
}

static char *nodes_of(struct facts *facts)
{
    char *nodes;
    query(facts, &nodes);
    return nodes;
}

/* An array whose out= folder was taken has one of its own inside. */
static bool find_element(struct facts *facts)
{
    char element[PATH_MAX], array[PATH_MAX];
    struct error ignored;
    SET_TEXT(element, basename(facts->results));
    for (unsigned number = 2; number < FOLDER_CANDIDATES; number++) {
        if (folder_candidate(facts->array_folder, facts->array_id, number, array, &ignored) < 0 ||
            access(array, F_OK) < 0 || path_format(facts->results, &ignored, "%s/%s", array, element) < 0)
            break;
        if (folder_find(facts))
            return true;
    }
    return false;
}

/* A task in a job has no way back to the login host, so the folder is worked out as the nodes did. With no
 * scheduler named in the facts, a claim is taken for the job's by its label alone. */
static int find_results(const struct job_context *context, const char *label, char folder[PATH_MAX],
                        struct error *error)
{
    struct facts facts = {.uid = getuid()};
    struct spec spec;
    SET_TEXT(facts.label, label);
    query(&facts, nullptr);
    if (!facts.profile[0] || spec_parse(&spec, facts.profile, nullptr, error) < 0 || spec.off)
        return 0;
    if (folder_plan(context->policy, &spec, &facts, error) < 0)
        return -1;
    if (!folder_find(&facts) && !(facts.array_folder[0] && find_element(&facts)))
        return error_set(error, "it asked for a profile, but its results were not found; name their folder");
    snprintf(folder, PATH_MAX, "%s", facts.results);
    return 0;
}

/* Runs `rankprof job VERB` on each host of the job. */
static int run_on_hosts(const char *label, const char *verb, bool as_owner, struct error *error)
{
    const char *argv[] = {adapter,
                          as_owner ? "spawn-as-owner" : "spawn",
                          "--",
                          label,
                          RANKPROF_PATH,
                          "job",
                          verb,
                          "--config",
                          policy_user_path(),
                          label,
                          nullptr};
    struct process_output output;
    int result = run_adapter(argv, SPAWN_SECONDS, &output, error);
    process_output_free(&output);
    return result;
}

/* A task has no way to say that it found nothing to steer. A site's default profile shows only in the
 * archive. */
static int steer(const struct job_context *context, const char *label, enum order order, struct error *error)
{
    struct facts facts = {};
    struct spec spec;
    char folder[PATH_MAX];
    SET_TEXT(facts.label, label);
    query(&facts, nullptr);
    if (facts.profile[0] ? spec_parse(&spec, facts.profile, nullptr, error) == 0 && spec.off
                         : !find_job_folder(context, label, folder))
        return error_set(error, NOT_PROFILED);
    return run_on_hosts(label, order_verb(order), true, error);
}

static int snapshot(const struct job_context *context, const char *label, char folder[PATH_MAX],
                    struct error *error)
{
    bool known = folder[0];
    if (!known && find_results(context, label, folder, error) < 0)
        return -1;
    if (!folder[0])
        return 0;
    int result = run_on_hosts(label, "publish", false, error);
    if (result == 0 || known)
        return result;
    /* The folder that was found may hold what the job has handed in by itself. */
    context->say("cannot reach the nodes of job %s: %s", label, error->text);
    return 0;
}

/* Returns them joined by commas. One node that is down would keep the whole job from starting. */
static char *nodes_that_are_up(const char *nodes, struct error *error)
{
    struct process_output output;
    char *list = run_adapter((const char *[]){adapter, "nodes", nullptr}, QUERY_SECONDS, &output, error) < 0
                     ? nullptr
                     : calloc(strlen(output.out) + 1, 1);
    char *rest = output.out, *end = list;
    for (char *line; list && (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, " ");
        if (line && pbs_node_takes_jobs(line) && nodeset_contains(nodes, name, UINT32_MAX))
            end += sprintf(end, "%s%s", end > list ? "," : "", name);
    }
    process_output_free(&output);
    return list;
}

static int collect(const struct job_context *context, const struct facts *facts, const char *nodes,
                   const char *results, char folder[PATH_MAX], struct error *error)
{
    char *up = nodes_that_are_up(nodes, error);
    if (!up)
        return -1;
    int result = error_set(error, "no job can start on %s now", nodes);
    if (*up) {
        context->say("running a short job on %s to fetch what is left there", up);
        results = results ? results : "";
        char option[PATH_MAX + 16]; /* one word, so that PBS is given no empty one */
        snprintf(option, sizeof option, "--results=%s", results);
        const char *argv[] = {adapter,
                              "run",
                              "--wait=300",
                              "--queue",
                              facts->partition,
                              "--project",
                              facts->account,
                              "--folder",
                              results,
                              "--",
                              up,
                              RANKPROF_PATH,
                              "job",
                              "publish",
                              "--ended",
                              "--config",
                              policy_user_path(),
                              option,
                              facts->label,
                              nullptr};
        struct process_output output;
        result = run_adapter(argv, COLLECT_SECONDS, &output, error);
        result = scheduler_take_folder(context, result, output.out, folder, error);
        process_output_free(&output);
    }
    free(up);
    return result;
}

const struct scheduler pbs_scheduler = {state_of, recall, nodes_of, snapshot, collect, steer};
