/* rankprof doctor: checks an installation and says how to mend it. */
#include <stdlib.h>

#include "cli/cli.h"
#include "common/util.h"
#include "doctor/checks.h"
#include "doctor/nodes.h"

#define WAIT_MAX 86400

static const struct {
    const char *name;
    void (*run)(struct checkup *checkup);
} checks[] = {
    {"installation", check_installation},
    {"slurm", check_slurm},
    {"pbs", check_pbs},
    {"policy", check_policy},
    {"hooks", check_pbs_job},
    {"spool", check_spool},
    {"archive", check_archive},
    {"counters", check_counters},
    {"sample", check_sample},
};

static int examine(struct checkup *checkup, const struct node_request *request, bool as_lines)
{
    for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
        checkup->check = checks[i].name;
        checks[i].run(checkup);
    }
    if (!checkup->cluster) {
        checkup->check = "scheduler";
        note_warning(checkup,
                     "neither Slurm nor PBS is configured here, so only rankprof run works\nif there "
                     "is one, set SLURM_CONF or PBS_CONF_FILE");
    }
    /* The scheduler would complain of any other status. */
    if (as_lines) {
        checkup_write_lines(checkup, stdout);
        return EXIT_SUCCESS;
    }
    struct error error;
    size_t node_count = 0;
    int status = request->nodes ? nodes_check(checkup, request, &node_count, &error) : 0;
    checkup_print(checkup, node_count, stdout);
    if (status)
        return cli_fail(&error);
    return checkup_count(checkup, GRADE_FAULT) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"nodes", required_argument, nullptr, 'w'},
        {"partition", required_argument, nullptr, 'p'},
        {"queue", required_argument, nullptr, 'p'},
        {"account", required_argument, nullptr, 'A'},
        {"project", required_argument, nullptr, 'A'},
        {"wait", required_argument, nullptr, 't'},
        {"config", required_argument, nullptr, 'c'},
        {"lines", no_argument, nullptr, 'l'},
        {},
    };
    struct node_request request = {};
    const char *wait = "60";
    bool as_lines = false;
    for (int option; (option = cli_option(argc, argv, "w:p:A:", options)) != -1;) {
        as_lines |= option == 'l';
        request.nodes = option == 'w' ? optarg : request.nodes;
        request.partition = option == 'p' ? optarg : request.partition;
        request.account = option == 'A' ? optarg : request.account;
        request.config = option == 'c' ? optarg : request.config;
        wait = option == 't' ? optarg : wait;
    }
    if (optind < argc)
        return cli_misuse("'%s' is no option; nodes follow --nodes", argv[optind]);
    char *unit;
    unsigned long seconds = strtoul(wait, &unit, 10);
    if (!seconds || seconds > WAIT_MAX || unit[*unit == 's'])
        return cli_misuse("--wait takes from 1 to %d seconds, not '%s'", WAIT_MAX, wait);
    request.wait = (unsigned)seconds;
    if (request.partition && !request.nodes)
        request.nodes = "all";

    struct checkup checkup = {.pool = pool_create(), .config = request.config};
    int status = examine(&checkup, &request, as_lines);
    policy_free(checkup.policy);
    pool_free(checkup.pool);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "check an installation, and say how to mend it",
    .usage = "[OPTION...]",
    .help =
        "Checks the installed files, the scheduler's plugin or hooks, the policy, the spool, the archive,\n"
        "perf events and a test sample. It mends nothing itself, and exits with 1 if it finds a fault.\n"
        "\n"
        "  -w, --nodes LIST      also on these nodes, such as n[01-16] or all, by a one-core job on each\n"
        "  -p, --partition NAME  or --queue: for those jobs; alone, it means all its nodes\n"
        "  -A, --account NAME    or --project: for those jobs\n"
        "      --wait SECONDS    how long they may be queued; default: 60\n"
        "      --config FILE     the policy file; default: the one that the scheduler uses\n"
        "      --lines           print tab-separated lines, and exit with 0\n"
        "\n"
        "Examples:\n"
        "  rankprof doctor --nodes all\n"
        "  rankprof doctor --config new-rankprof.conf\n",
    .run = run,
};
