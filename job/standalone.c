#include "job/standalone.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/process.h"
#include "job/exchange.h"
#include "job/finish.h"
#include "job/folder.h"
#include "job/instructions.h"
#include "job/launch.h"
#include "job/private.h"

/* In the exchange: beside the spool, the run's own bookkeeping. */
#define RANKS_NAME "ranks"
#define RUN_FACTS RANKS_NAME "/" FACTS_FILE
/* Each rank that ends makes a hard link to this, so the count of links is that of ended ranks. */
#define TALLY RANKS_NAME "/tally"
#define STEP_KEY "run"

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static bool is_in_path(const char *name)
{
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        char path[PATH_MAX];
        struct error ignored;
        int length = (int)strcspn(folder, ":");
        if (path_format(path, &ignored, "%.*s/%s", length, folder, name) == 0 && is_program(path))
            return true;
        folder += length;
    }
    return false;
}

/* Behind a launcher it is the first word that names a program. */
static const char *name_of_program(char *const *command)
{
    for (char *const *word = command + 1; task_is_launcher(command[0]) && *word; word++)
        if (is_program(*word) || is_in_path(*word))
            return basename(*word);
    return basename(command[0]);
}

static int gather_facts(struct standalone *run, const struct spec *spec, char *const *command,
                        struct error *error)
{
    struct facts *facts = &run->facts;
    *facts = (struct facts){.uid = getuid(), .gid = getgid(), .start = (uint64_t)time(nullptr)};
    struct utsname host;
    uname(&host);
    SET_TEXT(facts->node, host.nodename);
    if (launch_identify(&run->task, facts->label)) {
        snprintf(facts->id, sizeof facts->id, "%" PRIu64, hash_text(facts->label) % 10000000);
    } else {
        run->task = (struct task){.size = 1};
        snprintf(facts->id, sizeof facts->id, "%d", getpid());
        snprintf(facts->label, sizeof facts->label, "%s %d %" PRIu64, host.nodename, getpid(), facts->start);
    }
    SET_TEXT(run->task.step, STEP_KEY);
    snprintf(facts->name, sizeof facts->name, "%.128s", name_of_program(command));
    facts_set_command(facts, command);
    spec_format(spec, facts->profile);
    return getcwd(facts->work_dir, sizeof facts->work_dir)
               ? 0
               : error_errno(error, "cannot name the current folder");
}

static int rank_path(char path[PATH_MAX], const struct standalone *run, const char *suffix,
                     struct error *error)
{
    return path_format(path, error, "%s/" EXCHANGE_NAME "/" RANKS_NAME "/%u%s", run->facts.results,
                       run->task.rank, suffix);
}

/* Returns 1, or 0 when the folder is another run's. That can be an earlier one of the same launch. */
static int join(struct standalone *run, struct error *error)
{
    const char *folder = run->facts.results;
    int claimed = folder_claim(folder, &run->facts, error);
    if (claimed <= 0)
        return claimed;
    char spool[PATH_MAX], mine[PATH_MAX], file[PATH_MAX], who[FACT_SIZE + 16];
    if (exchange_path(spool, folder, STANDALONE_SPOOL "/", error) < 0 ||
        rank_path(mine, run, ".started", error) < 0 || exchange_path(file, folder, RUN_FACTS, error) < 0 ||
        path_make_parents(spool, 0700, error) < 0 || path_make_parents(mine, 0700, error) < 0)
        return -1;
    snprintf(who, sizeof who, "%d %s", getpid(), run->facts.node);
    if (symlink(who, mine) < 0)
        return errno == EEXIST ? 0 : error_errno(error, "cannot write to %s", folder);
    return access(file, F_OK) < 0 && facts_write(&run->facts, AT_FDCWD, file, error) < 0 ? -1 : 1;
}

static int join_named(struct standalone *run, const char *folder, const struct spec *spec,
                      struct error *error)
{
    struct facts *facts = &run->facts, planned = *facts;
    SET_TEXT(planned.label, facts->id);
    if (!folder && folder_plan(nullptr, spec, &planned, error) < 0)
        return -1;
    folder = folder ? folder : planned.results;
    if (path_format(facts->results, error, "%s%s%s", *folder == '/' ? "" : facts->work_dir,
                    *folder == '/' ? "" : "/", folder) < 0)
        return -1;
    for (size_t end = strlen(facts->results); end > 1 && facts->results[end - 1] == '/';)
        facts->results[--end] = '\0';
    int joined = join(run, error);
    if (joined == 0)
        error_set(error, "%s holds earlier results, or is not a folder of yours; name another, or remove it",
                  folder);
    return joined > 0 ? 0 : -1;
}

static int join_new(struct standalone *run, struct error *error)
{
    struct facts *facts = &run->facts;
    char wished[PATH_MAX];
    if (path_format(wished, error, "%s/rankprof-%s-%s", facts->work_dir, facts->name, facts->id) < 0)
        return -1;
    for (unsigned number = 1; number < FOLDER_CANDIDATES; number++) {
        int joined =
            folder_candidate(wished, nullptr, number, facts->results, error) < 0 ? -1 : join(run, error);
        if (joined)
            return joined < 0 ? -1 : 0;
    }
    return error_set(error, "%s and all like it hold earlier results", wished);
}

static int set_variable(void *, const char *name, const char *value)
{
    return setenv(name, value, 1);
}

static int instruct_collector(const struct standalone *run, const struct spec *spec, const char *libraries,
                              struct error *error)
{
    char spool[PATH_MAX], task[64];
    if (exchange_path(spool, run->facts.results, STANDALONE_SPOOL, error) < 0)
        return -1;
    snprintf(task, sizeof task, STEP_KEY ":%u:%u", run->task.rank, run->task.size);
    /* This run takes the place of any profile that it is part of. */
    task_forget();
    unsetenv(ENV_LAUNCH);
    unsetenv(ENV_SLURM_PROFILE);
    char *preload = task_preload(getenv("LD_PRELOAD"), libraries);
    bool failed = !preload || setenv("LD_PRELOAD", preload, 1) || setenv(ENV_SPOOL, spool, 1) ||
                  setenv(ENV_SPOOL_BY_HOST, "1", 1) || setenv(ENV_TASK, task, 1) ||
                  instructions_give(spec, set_variable, nullptr);
    free(preload);
    return failed ? error_errno(error, "cannot set the environment") : 0;
}

int standalone_begin(struct standalone *run, const struct spec *spec, const char *folder,
                     char *const *command, struct error *error)
{
    run->watches = false;
    if (spec->nodes[0])
        return error_set(error, "node= needs a scheduler to name the nodes; select their ranks with rank=");
    char libraries[PRELOAD_SIZE];
    if (instructions_preload(libraries, spec->analyses, PKGLIBDIR, ".so", error) < 0 ||
        gather_facts(run, spec, command, error) < 0 ||
        (folder || spec->out[0] ? join_named(run, folder, spec, error) : join_new(run, error)) < 0)
        return -1;
    return instruct_collector(run, spec, libraries, error);
}

static void remove_from_exchange(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct error ignored;
    if (exchange_path(path, folder, name, &ignored) == 0)
        remove_tree(path);
}

/* Returns whether this rank is the last to end. */
static bool leave(const struct standalone *run)
{
    char tally[PATH_MAX], mine[PATH_MAX];
    struct error ignored;
    struct stat status;
    if (run->task.size == 1)
        return true;
    if (exchange_path(tally, run->facts.results, TALLY, &ignored) < 0 ||
        rank_path(mine, run, ".ended", &ignored) < 0)
        return false;
    int fd = open(tally, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    return link(tally, mine) == 0 && stat(mine, &status) == 0 && status.st_nlink == run->task.size + 1;
}

void standalone_cancel(const struct standalone *run)
{
    if (!leave(run))
        return;
    remove_from_exchange(run->facts.results, "");
    rmdir(run->facts.results);
}

bool standalone_read_facts(const char *folder, struct facts *facts)
{
    char file[PATH_MAX];
    struct error ignored;
    if (exchange_path(file, folder, RUN_FACTS, &ignored) < 0 ||
        facts_read(facts, AT_FDCWD, file, &ignored) < 0)
        return false;
    SET_TEXT(facts->results, folder);
    return true;
}

/* A killed process stays as a zombie until something reaps it. */
static bool is_alive(long pid)
{
    char path[64], text[512];
    struct error ignored;
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    return file_read(AT_FDCWD, path, text, sizeof text, &ignored) > 0 && strstr(text, "(rankprof) ") &&
           !strstr(text, ") Z ") && pid != getpid();
}

bool standalone_is_running(const struct facts *facts)
{
    char ranks[PATH_MAX];
    struct error ignored;
    struct utsname host;
    uname(&host);
    struct listing listing = {};
    if (exchange_path(ranks, facts->results, RANKS_NAME, &ignored) == 0)
        listing_read(&listing, AT_FDCWD, ranks);
    bool running = false;
    for (int i = 0; !running && i < listing.count; i++) {
        char path[PATH_MAX], who[FACT_SIZE + 16] = "", *node;
        if (path_format(path, &ignored, "%s/%s", ranks, LISTING_NAME(listing, i)) < 0 ||
            readlink(path, who, sizeof who - 1) < 0)
            continue;
        long pid = strtol(who, &node, 10);
        running = *node && strcmp(node + 1, host.nodename) == 0 && is_alive(pid);
    }
    listing_free(&listing);
    return running;
}

static int publish_host(const struct job_context *context, const struct facts *run, const char *spool,
                        const char *host, bool final, struct error *error)
{
    struct utsname here;
    uname(&here);
    struct facts facts = *run;
    SET_TEXT(facts.node, host);
    if (strcmp(host, here.nodename) == 0)
        facts.node_cores = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    char path[PATH_MAX];
    return path_format(path, error, "%s/%s", spool, host) < 0
               ? -1
               : private_publish(context, path, &facts, final, error);
}

void standalone_list_hosts(struct listing *hosts, const char *spool)
{
    listing_read(hosts, AT_FDCWD, spool);
    int kept = 0;
    for (int i = 0; i < hosts->count; i++) {
        const char *name = LISTING_NAME(*hosts, i);
        if (name[0] == '.' || strcmp(name, ORDER_FILE) == 0)
            free(hosts->entries[i]);
        else
            hosts->entries[kept++] = hosts->entries[i];
    }
    hosts->count = kept;
}

int standalone_publish(const struct job_context *context, const struct facts *facts, bool final,
                       struct error *error)
{
    char spool[PATH_MAX], own[PATH_MAX];
    if (exchange_path(spool, facts->results, STANDALONE_SPOOL, error) < 0 ||
        path_format(own, error, "%s/%s", spool, facts->node) < 0)
        return -1;
    struct listing hosts;
    standalone_list_hosts(&hosts, spool);
    /* A run in which nothing was measured still gets a report that says so. */
    if (hosts.count == 0 && mkdir(own, 0700) == 0) {
        listing_free(&hosts);
        standalone_list_hosts(&hosts, spool);
    }
    int result = 0;
    for (int i = 0; result == 0 && i < hosts.count; i++)
        result = publish_host(context, facts, spool, LISTING_NAME(hosts, i), final, error);
    listing_free(&hosts);
    if (result == 0 && final) {
        remove_from_exchange(facts->results, RANKS_NAME);
        remove_from_exchange(facts->results, STANDALONE_SPOOL);
    }
    return result;
}

static void describe_ending(struct facts *facts, int status)
{
    if (WIFSIGNALED(status))
        snprintf(facts->ending, sizeof facts->ending, "signal %d", WTERMSIG(status));
    else if (WEXITSTATUS(status))
        snprintf(facts->ending, sizeof facts->ending, "exit status %d", WEXITSTATUS(status));
    else
        SET_TEXT(facts->ending, "completed");
}

/* A launcher may run rankprof for only some of its ranks, and none is then the last. */
static bool may_be_left_waiting(const struct standalone *run)
{
    if (run->task.size == 0)
        return run->task.rank == 0;
    struct standalone next = *run;
    next.task.rank = (run->task.rank + 1) % run->task.size;
    char path[PATH_MAX];
    struct error ignored;
    return rank_path(path, &next, ".started", &ignored) == 0 && lstat(path, &(struct stat){}) < 0;
}

int standalone_end(struct standalone *run, const struct job_context *context, int status, FILE *summary,
                   struct error *error)
{
    struct facts *facts = &run->facts;
    char exchange[PATH_MAX];
    if (exchange_path(exchange, facts->results, "", error) == 0 && access(exchange, F_OK) < 0 &&
        errno == ENOENT)
        return error_set(error,
                         "%s was removed or moved during the run, with the raw data. If you still "
                         "have it, give it to rankprof reduce",
                         facts->results);
    /* A launcher kills the other ranks when one fails. */
    bool doubtful = status || may_be_left_waiting(run);
    if (!leave(run)) {
        if (doubtful)
            context->say("if no summary follows, run this when all ranks have ended: rankprof reduce %s",
                         facts->results);
        return 0;
    }
    /* One rank of many cannot tell how the others ended. */
    if (status || run->task.size == 1)
        describe_ending(facts, status);
    facts->end = (uint64_t)time(nullptr);
    struct finishing finishing = {.deadline = NO_DEADLINE, .summary = summary};
    if (standalone_publish(context, facts, true, error) == 0 &&
        finish_results(context, facts, &finishing, error) == 0)
        return 0;
    struct error cause = *error;
    return error_set(error, "%s. To try again, run: rankprof reduce %s", cause.text, facts->results);
}
