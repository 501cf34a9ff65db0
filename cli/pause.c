/* `rankprof pause` and `rankprof resume`: steer the measuring of a running job. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/context.h"
#include "job/job.h"

static int steer(int argc, char **argv, enum order order, const char *outcome)
{
    while (cli_option(argc, argv, "", (const struct option[]){{}}) != -1) {
    }
    if (argc - optind != 1)
        return cli_misuse("name one job id or results folder");
    struct job_context context = cli_job_context();
    struct error error;
    if (job_steer(&context, argv[optind], order, &error) < 0)
        return cli_fail(&error);
    cli_say("measuring of %s is %s", argv[optind], outcome);
    return EXIT_SUCCESS;
}

static int run_pause(int argc, char **argv)
{
    return steer(argc, argv, ORDER_PAUSE, "paused; the program runs on");
}

static int run_resume(int argc, char **argv)
{
    return steer(argc, argv, ORDER_RESUME, "resumed");
}

#define WHAT_HELP "WHAT is a job id or a results folder. Only the job's owner or root may steer it.\n\n"

const struct command pause_command = {
    .name = "pause",
    .summary = "stop measuring a running job",
    .usage = "WHAT",
    .help = "Stops measuring until 'rankprof resume', whatever the program asks for. The job runs on, and\n"
            "its steps that start later are not measured either.\n" WHAT_HELP "Examples:\n"
            "  rankprof pause 4711\n"
            "  rankprof pause rankprof-app-31337    a 'rankprof run'\n",
    .run = run_pause,
};

const struct command resume_command = {
    .name = "resume",
    .summary = "measure a running job again, or at last",
    .usage = "WHAT",
    .help = "Undoes 'rankprof pause' and the profile's 'paused', ends a delay=, and grants a duration= that\n"
            "is over once more. A pause that the program itself asked for stays.\n" WHAT_HELP "Example:\n"
            "  sbatch --profile=paused,duration=5m job.sh\n"
            "  rankprof resume 4711                 measures the next five minutes\n",
    .run = run_resume,
};
