/* The `rankprof` command: finds the subcommand and runs it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "common/nearest.h"

/* In the order of --help. */
static const struct command *const commands[] = {
    /* For users */
    &profile_run_command,
    &report_command,
    &diff_command,
    &export_command,
    &resolve_command,
    &reduce_command,
    &pause_command,
    &resume_command,
    &jobs_command,
    &events_command,

    /* For administrators */
    &doctor_command,

    /* For the schedulers' adapters */
    &job_command,
    &admit_command,
    nullptr,
};

static void print_help(FILE *out)
{
    fputs("Usage: rankprof COMMAND [OPTION...]\n\n"
          "Shows where a job's time went, on which ranks, and what to do about it.\n\n"
          "Commands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        if ((*command)->summary)
            fprintf(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  srun --profile=hotspots ./app           profile a job under Slurm\n"
          "  qsub -l profile=hotspots job.sh         ... under PBS\n"
          "  rankprof run mpirun -n 4 ./app          ... with no scheduler\n"
          "  rankprof report 4711                    the summary of job 4711\n"
          "  rankprof report 4711 --view top-down    its call tree\n"
          "  rankprof diff 4711 4712                 what got slower or faster\n\n"
          "'rankprof COMMAND --help' describes a command, and 'rankprof --version' gives the version.\n",
          out);
}

static int run_command(int argc, char **argv)
{
    struct nearest nearest = {.typed = argv[0] + strspn(argv[0], "-")};
    for (const struct command *const *command = commands; *command; command++) {
        if (!strcmp((*command)->name, argv[0]))
            return cli_run(*command, argc, argv);
        if ((*command)->summary)
            nearest_consider(&nearest, (*command)->name);
    }
    if (nearest.name)
        return cli_misuse("unknown command '%s'; did you mean '%s'?", argv[0], nearest.name);
    return cli_misuse("unknown %s '%s'", argv[0][0] == '-' ? "option" : "command", argv[0]);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts(PACKAGE_STRING);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "help") != 0)
        return run_command(argc - 1, argv + 1);
    if (argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", nullptr});
    print_help(stdout);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    struct error error;
    error_errno(&error, "cannot write to standard output");
    return cli_fail(&error);
}
