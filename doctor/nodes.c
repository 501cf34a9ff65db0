#include "doctor/nodes.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "common/nodeset.h"
#include "common/printable.h"
#include "doctor/checks.h"

#define JOBS_AT_ONCE 32
#define CHECK_SECONDS 180

struct visit {
    const char *node, *state;
    const char *argv[LAUNCH_WORDS_MAX + 8]; /* empty for a node that takes no jobs */
    struct pool *pool;                      /* its own, as threads share none */
    int status;
    char *said;
};

struct round {
    struct visit *visits;
    size_t count, next;
    unsigned seconds;
};

static struct visit *visit_to(struct round *round, const char *node)
{
    /* A node has a line for each of its partitions, and they come together. */
    if (!round->count || strcmp(round->visits[round->count - 1].node, node) != 0)
        round->visits[round->count++].node = node;
    return &round->visits[round->count - 1];
}

static void plan(struct checkup *checkup, const struct node_request *request, char *lines,
                 struct round *round)
{
    const struct cluster *cluster = checkup->cluster;
    const char *config = request->config || cluster->nodes_know_policy ? request->config : checkup->config;
    size_t most = 1;
    for (const char *at = lines; *at; at++)
        most += *at == '\n';
    round->visits = POOL_NEW(checkup->pool, struct visit, most);
    for (char *line; (line = strsep(&lines, "\n"));) {
        char *node = strsep(&line, " "), *partition = strsep(&line, " "), *state = strsep(&line, " ");
        if (!line ||
            (strcasecmp(request->nodes, "all") != 0 && !nodeset_contains(request->nodes, node, -1)) ||
            (request->partition && *partition && strcmp(request->partition, partition) != 0))
            continue;
        struct visit *visit = visit_to(round, printable(node));
        visit->state = strcmp(line, "up") == 0 ? state : "in a closed partition";
        if (visit->argv[0] || !cluster->takes_jobs(visit->state))
            continue;
        const char **word =
            visit->argv + cluster->launcher(checkup->pool, request, node, partition, visit->argv);
        *word++ = DOCTOR_PROGRAM;
        *word++ = "doctor";
        *word++ = "--lines";
        *word = config ? pool_printf(checkup->pool, "--config=%s", config) : nullptr;
    }
}

static void *make_visits(void *argument)
{
    struct round *round = argument;
    for (size_t i; (i = __atomic_fetch_add(&round->next, 1, __ATOMIC_RELAXED)) < round->count;) {
        struct visit *visit = &round->visits[i];
        visit->pool = pool_create();
        if (visit->argv[0])
            visit->status = checkup_run(visit->pool, visit->argv, round->seconds, &visit->said);
    }
    return nullptr;
}

static void run_round(struct round *round)
{
    pthread_t threads[JOBS_AT_ONCE - 1];
    size_t started = 0;
    while (started < JOBS_AT_ONCE - 1 && started + 1 < round->count &&
           pthread_create(&threads[started], nullptr, make_visits, round) == 0)
        started++;
    make_visits(round);
    while (started)
        pthread_join(threads[--started], nullptr);
}

static void take_answer(struct checkup *checkup, const struct visit *visit)
{
    struct note note = {.grade = GRADE_FAULT, .check = "node"};
    char *said = pool_printf(checkup->pool, "%s", visit->said ? visit->said : "");
    if (!visit->argv[0]) {
        note.grade = GRADE_WARNING;
        note.text = pool_printf(checkup->pool, "not checked: the node is %s", visit->state);
        note.remedy = "check it when it takes jobs again, or run rankprof doctor there";
    } else if (visit->status || !checkup_read_lines(checkup, said, visit->node)) {
        note.text = pool_printf(checkup->pool, "not checked: %s",
                                visit->status ? printable(said) : "its job printed no answer");
        note.remedy = "try a longer --wait, --partition or --account, or run rankprof doctor there";
    } else {
        return;
    }
    checkup_add(checkup, note, visit->node);
}

/* Clients decide by this host's files and nodes by their own, so both must be the same. */
static void compare_with_this_host(struct checkup *checkup, const char *check, const char *remedy)
{
    const struct note *own = checkup->notes;
    while (own && (own->nodes || own->grade != GRADE_OK || strcmp(own->check, check) != 0))
        own = own->next;
    for (struct note *note = checkup->notes; own && note; note = note->next)
        if (note->nodes && note->grade == GRADE_OK && strcmp(note->check, check) == 0 &&
            strcmp(note->text, own->text) != 0) {
            note->grade = GRADE_WARNING;
            note->text = pool_printf(checkup->pool, "not as on this host: %s", note->text);
            note->remedy = remedy;
        }
}

int nodes_check(struct checkup *checkup, const struct node_request *request, size_t *count,
                struct error *error)
{
    char *lines;
    if (!checkup->cluster)
        return error_set(error, "--nodes needs Slurm or PBS, and this host has the configuration of neither");
    if (checkup_run(checkup->pool, checkup->cluster->list_nodes, DOCTOR_ASK_SECONDS, &lines))
        return error_set(error, "cannot list the nodes: %s", lines);
    struct round round = {.seconds = request->wait + CHECK_SECONDS};
    plan(checkup, request, lines, &round);
    if (!round.count)
        return error_set(error, "the scheduler has no node '%s'%s", request->nodes,
                         request->partition ? " in that partition" : "");
    run_round(&round);
    for (size_t i = 0; i < round.count; i++) {
        take_answer(checkup, &round.visits[i]);
        pool_free(round.visits[i].pool);
    }
    compare_with_this_host(checkup, "installation", "install the same release everywhere");
    compare_with_this_host(checkup, "policy", "copy one policy file to every host");
    compare_with_this_host(checkup, "archive", "mount the same archive on every host");
    *count = round.count;
    return 0;
}
