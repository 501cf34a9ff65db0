/* rankprof admit: the policy's decision at submission, for an adapter that cannot link policy/. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "common/facts.h"
#include "common/printable.h"
#include "policy/decide.h"

static int answer(struct decision *decision)
{
    if (decision->verdict == VERDICT_REFUSED) {
        cli_fail(&decision->message);
        return JOB_EXIT_REFUSED;
    }
    /* A job that is not given whole nodes now must not ask for a profile when it starts. */
    char profile[SPEC_TEXT_SIZE] = "off";
    if (decision->verdict == VERDICT_ASKED)
        spec_format(&decision->spec, profile);
    printf("profile=%s\nwhole_nodes=%d\nnotice=%s\n", profile, decision->whole_nodes,
           printable(decision->message.text));
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"config", required_argument, nullptr, 'c'},     {"profile", required_argument, nullptr, 'p'},
        {"uid", required_argument, nullptr, 'u'},        {"gid", required_argument, nullptr, 'g'},
        {"account", required_argument, nullptr, 'a'},    {"partition", required_argument, nullptr, 'q'},
        {"array-size", required_argument, nullptr, 'n'}, {},
    };
    const char *config = policy_user_path();
    struct policy_job job = {.uid = POLICY_USER_UNKNOWN, .gid = (gid_t)-1, .user_presets = true};
    for (int option; (option = cli_option(argc, argv, "", options)) != -1;) {
        if (option == 'c')
            config = optarg;
        else if (option == 'p')
            job.profile = optarg;
        else if (option == 'a')
            job.account = optarg;
        else if (option == 'q')
            job.partition = optarg;
        else
            *(option == 'u'   ? &job.uid
              : option == 'g' ? &job.gid
                              : &job.array_size) = strtoul(optarg, nullptr, 10);
    }
    if (!job.profile || optind < argc)
        return cli_misuse("give --profile, and no operand");

    struct error load_error;
    struct decision decision;
    struct policy *policy = policy_load(config, &load_error);
    policy_decide(policy, &load_error, &job, &decision);
    policy_free(policy);
    return answer(&decision);
}

const struct command admit_command = {
    .name = "admit",
    .usage = "--profile=SPEC [--config=PATH] [--uid=N --gid=N] [--account=NAME] [--partition=NAME] "
             "[--array-size=N]",
    .help = "Says what the policy makes of a job at submission; what is left out is not known yet.\n"
            "Prints profile=, whole_nodes= and notice= lines, or gives the reason and exits with 2.\n",
    .run = run,
};
