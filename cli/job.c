/* `rankprof job VERB`: what the schedulers' adapters run. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "common/files.h"
#include "common/task.h"
#include "common/util.h"
#include "job/job.h"

/* How long srun and salloc wait for their results. */
#define AWAIT_SECONDS 30

struct request {
    struct job_context context;
    struct error policy_error;
    const char *config, *profile, *results;
    bool ended;
    struct job_step step;
    struct job_end end;
    char **operands; /* ends in nullptr */
};

static int read_facts(const struct request *request, struct facts *facts, struct error *error)
{
    *facts = (struct facts){};
    bool has_uid = false, has_gid = false;
    for (char **item = request->operands; *item; item++) {
        if (facts_set(facts, *item, error) < 0)
            return -1;
        has_uid |= strncmp(*item, "uid=", 4) == 0;
        has_gid |= strncmp(*item, "gid=", 4) == 0;
    }
    if (!facts->label[0])
        SET_TEXT(facts->label, facts->id);
    /* They would otherwise be root's. */
    return has_uid && has_gid ? 0 : error_set(error, "the job's uid= and gid= are missing");
}

static int begin(const struct request *request, struct error *error)
{
    struct facts facts;
    enum verdict verdict = VERDICT_UNPROFILED;
    if (read_facts(request, &facts, error) < 0 ||
        job_begin(&request->context, &request->policy_error, &facts, request->profile, &request->step, stdout,
                  &verdict, error) < 0)
        return error_prefix(error, "on %s the job may go unmeasured", facts.node);
    if (verdict != VERDICT_REFUSED)
        return EXIT_SUCCESS;
    cli_fail(error);
    return JOB_EXIT_REFUSED;
}

static int keep(const struct request *request, struct error *error)
{
    if (!request->operands[0])
        return error_set(error, "name the spool");
    return job_keep_program(&request->context, request->operands[0], request->step.program, error);
}

static int end(const struct request *request, struct error *error)
{
    if (!request->operands[0])
        return error_set(error, "name the job");
    job_end(&request->context, request->operands[0], &request->end);
    return EXIT_SUCCESS;
}

static int publish(const struct request *request, struct error *error)
{
    if (!request->operands[0])
        return error_set(error, "name the job");
    return job_publish(&request->context, request->operands[0], request->ended, request->results, stdout,
                       error);
}

static int steer(const struct request *request, enum order order, struct error *error)
{
    if (!request->operands[0])
        return error_set(error, "name the job");
    return job_steer_node(&request->context, request->operands[0], order, stdout, error);
}

static int pause_node(const struct request *request, struct error *error)
{
    return steer(request, ORDER_PAUSE, error);
}

static int resume_node(const struct request *request, struct error *error)
{
    return steer(request, ORDER_RESUME, error);
}

static int aside(const struct request *request, struct error *error)
{
    if (!request->operands[0])
        return error_set(error, "name the command");
    task_forget();
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null < 0)
        return error_errno(error, "cannot open /dev/null");
    dup2(null, STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    execv(request->operands[0], request->operands);
    return error_errno(error, "cannot run %s", request->operands[0]);
}

static int check(const struct request *request, struct error *error)
{
    struct facts facts;
    if (read_facts(request, &facts, error) < 0)
        return -1;
    if (job_check_results(&request->context, &facts, error) == 0)
        return EXIT_SUCCESS;
    cli_fail(error);
    return JOB_EXIT_REFUSED;
}

static int await(const struct request *request, struct error *error)
{
    struct facts facts;
    return read_facts(request, &facts, error) < 0
               ? -1
               : job_await(&request->context, &facts, AWAIT_SECONDS, stderr, error);
}

static const struct {
    const char *name;
    int (*run)(const struct request *request, struct error *error); /* an exit status, or -1 */
} verbs[] = {{"begin", begin},     {"keep", keep},        {"end", end},
             {"publish", publish}, {"pause", pause_node}, {"resume", resume_node},
             {"aside", aside},     {"check", check},      {"await", await}};

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, nullptr, 10);
}

static void take_option(struct request *request, int option)
{
    switch (option) {
    case 'c':
        request->config = optarg;
        break;
    case 'p':
        request->profile = optarg;
        break;
    case 'k':
        request->step.key = optarg;
        break;
    case 'P':
        request->step.program = optarg;
        break;
    case 's':
        request->step.size = number(optarg);
        break;
    case 'l':
        request->step.size_on_node = number(optarg);
        break;
    case 'i':
        request->step.node_index = number(optarg);
        break;
    case 'S':
        request->step.script = true;
        break;
    case 'I':
        request->step.inherits = true;
        break;
    case 'm':
        request->end.merging = strcmp(optarg, "never") == 0 ? MERGE_NEVER : MERGE_AT_ONCE;
        break;
    case 'e':
        request->end.ending = optarg;
        break;
    case 'o':
        request->end.output = optarg;
        break;
    case 't':
        request->end.seconds = number(optarg);
        break;
    case 'H':
        request->end.headline = stdout;
        break;
    case 'E':
        request->ended = true;
        break;
    default:
        request->results = *optarg ? optarg : nullptr;
    }
}

/* A daemon's descriptors must not reach what we run as the user. */
static void close_inherited(void)
{
    struct listing open_files;
    listing_read(&open_files, AT_FDCWD, "/proc/self/fd");
    for (int i = 0; i < open_files.count; i++)
        if (number(LISTING_NAME(open_files, i)) > STDERR_FILENO)
            close((int)number(LISTING_NAME(open_files, i)));
    listing_free(&open_files);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, nullptr, 'c'},
        {"profile", required_argument, nullptr, 'p'},
        {"step", required_argument, nullptr, 'k'},
        {"program", required_argument, nullptr, 'P'},
        {"size", required_argument, nullptr, 's'},
        {"size-on-node", required_argument, nullptr, 'l'},
        {"node-index", required_argument, nullptr, 'i'},
        {"script", no_argument, nullptr, 'S'},
        {"merge", required_argument, nullptr, 'm'},
        {"ending", required_argument, nullptr, 'e'},
        {"output", required_argument, nullptr, 'o'},
        {"seconds", required_argument, nullptr, 't'},
        {"headline", no_argument, nullptr, 'H'},
        {"ended", no_argument, nullptr, 'E'},
        {"results", required_argument, nullptr, 'r'},
        {"inherits", no_argument, nullptr, 'I'},
        {},
    };
    struct request request = {.config = policy_user_path(), .step.program = ""};
    for (int option; (option = cli_option(argc, argv, "", options)) != -1;)
        take_option(&request, option);
    for (size_t i = 0; optind < argc && i < ARRAY_SIZE(verbs); i++) {
        if (strcmp(argv[optind], verbs[i].name) != 0)
            continue;
        /* Users must be able to pass through the spool, whatever the daemon's mask. */
        umask(022);
        close_inherited();
        request.operands = argv + optind + 1;
        struct policy *policy = policy_load(request.config, &request.policy_error);
        request.context = (struct job_context){policy, cli_say};
        struct error error;
        int status = verbs[i].run(&request, &error);
        if (policy)
            policy_free(policy);
        return status < 0 ? cli_fail(&error) : status;
    }
    return cli_misuse("name one of the verbs");
}

const struct command job_command = {
    .name = "job",
    .usage = "VERB [--config=PATH] [OPTION...] OPERAND...",
    .help = "Run by the schedulers' adapters. A FACT is KEY=VALUE, with the keys of common/facts.h.\n\n"
            "  begin [--profile=SPEC] [--step=KEY --program=PATH --size=N --size-on-node=N\n"
            "        --node-index=I [--script] [--inherits]] FACT...\n"
            "      As root on a node: prints the tasks' environment. Exits with 2 to refuse the job.\n"
            "  keep --program=PATH SPOOL\n"
            "      As the user in a task: copies a program that may be gone when the job has ended.\n"
            "  end [--merge=never|now] [--ending=TEXT] [--output=PATH] [--seconds=N] [--headline] ID\n"
            "      As root on a node: publishes, merges and reports, by the deadline.\n"
            "  publish [--ended] [--results=DIR] ID\n"
            "      As the user on a node: hands in what the spool holds of the job.\n"
            "  pause ID, resume ID\n"
            "      As the user on a node: steers the job's ranks there.\n"
            "  aside -- PATH ARGUMENT...\n"
            "      As the user in a task: runs a command unmeasured, and keeps its output from the job's.\n"
            "  check FACT...\n"
            "      At submission: exits with 2 when the results folder cannot be written.\n"
            "  await FACT...\n"
            "      After the job: waits for its results and prints the summary.\n",
    .run = run,
};
