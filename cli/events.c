/* rankprof events: what this node can really measure. A program of its own knows, since it takes PAPI. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "common/event_plan.h"

/* A name may be pasted from a profile. */
static char *without_period(char *item)
{
    item[strcspn(item, "]@")] = '\0';
    return item + (*item == '[');
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"all", no_argument, nullptr, 'a'}, {}};
    bool all = false;
    while (cli_option(argc, argv, "a", options) != -1)
        all = true;
    if (all && optind < argc)
        return cli_misuse("give either --all or the names of events");

    char *words[argc + 2], **word = words;
    *word++ = PLAN_PROGRAM;
    *word++ = optind < argc ? "show" : all ? "list-all" : "list";
    for (int i = optind; i < argc; i++)
        *word++ = without_period(argv[i]);
    *word = nullptr;
    execv(PLAN_PROGRAM, words);
    struct error error;
    error_errno(&error, "cannot run %s", PLAN_PROGRAM);
    return cli_fail(&error);
}

const struct command events_command = {
    .name = "events",
    .summary = "list the events that this node can count and sample",
    .usage = "[--all | EVENT...]",
    .help =
        "Starts each of perf's generic events and PAPI's presets, lists those that do start, and says why\n"
        "the rest do not. Run it on a compute node: a login node may differ.\n\n"
        "  -a, --all  also PAPI's native events\n"
        "  EVENT...   only these, with their codes; exits with 1 unless all can be counted\n\n"
        "Examples:\n"
        "  srun rankprof events\n"
        "  rankprof events PAPI_DP_OPS cycles:u\n"
        "  rankprof run --profile='PAPI_TOT_CYC@f200;page-faults@100' ./app\n",
    .run = run,
};
