/* `rankprof reduce`: finishes what an epilogue or `rankprof run` could not. */
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/context.h"
#include "job/job.h"

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"nodes", required_argument, nullptr, 'n'},
        {"output", required_argument, nullptr, 'o'},
        {},
    };
    struct job_reduce reduce = {};
    for (int option; (option = cli_option(argc, argv, "o:", options)) != -1;)
        *(option == 'n' ? &reduce.nodes : &reduce.results) = optarg;
    if (argc - optind != 1)
        return cli_misuse("name one results folder or job id");

    struct job_context context = cli_job_context();
    char folder[PATH_MAX];
    struct error error;
    if (job_reduce(&context, argv[optind], &reduce, folder, &error) < 0)
        return cli_fail(&error);
    cli_say("the results are in %s", folder);
    return EXIT_SUCCESS;
}

const struct command reduce_command = {
    .name = "reduce",
    .summary = "finish the results of a job whose end went wrong",
    .usage = "WHAT [-o DIR] [--nodes LIST]",
    .help = "Merges all that a job measured, and writes its three files. WHAT is a results folder or a job\n"
            "id. Data that is still on the nodes is fetched by a short job. It is safe to repeat.\n\n"
            "With a job id:\n"
            "  -o, --output=DIR  use this folder, where the job's own cannot be written\n"
            "  --nodes=LIST      the job's nodes, once the scheduler has forgotten them\n\n"
            "Examples:\n"
            "  rankprof reduce rankprof-4711\n"
            "  rankprof reduce 4711 -o /scratch/me/4711 --nodes 'n[01-04]'\n",
    .run = run,
};
