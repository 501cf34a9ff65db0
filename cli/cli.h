/* What the subcommands of `rankprof` share. A subcommand is one file that defines a struct command,
 * one declaration here, and one row in the table in main.c. */
#pragma once

#include <getopt.h>
#include <stddef.h>

#include "common/error.h"

/* The exit status for a mistake in the command line; other failures give EXIT_FAILURE. */
#define EXIT_USAGE 2

struct command {
    const char *name;
    const char *summary; /* one line for `rankprof --help`; nullptr for a command that only adapters run */
    const char *usage;   /* what follows "rankprof NAME" */
    const char *help;    /* description, options and examples, ending in a newline */
    /* argv[0] is the command's name. Returns the exit status; main reports a failed write to stdout. */
    int (*run)(int argc, char **argv);
};

/* As getopt_long, but it answers -h and --help, and refuses a bad option naming the nearest valid one,
 * by exiting. Begin `letters` with "+" to stop at the first operand. */
int cli_option(int argc, char **argv, const char *letters, const struct option *options);

/* An option's number above 0; "all" gives SIZE_MAX. */
int cli_count(const char *option, const char *text, size_t *count, struct error *error);

/* An option's percentage from 0 to `most`, with or without its sign, as a share. */
int cli_percent(const char *option, const char *text, double most, double *share, struct error *error);

/* Prints "rankprof: " and a line to standard error. Control characters in it are made harmless. */
void cli_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says what went wrong and returns EXIT_FAILURE. */
int cli_fail(const struct error *error);

/* Says what is wrong with the command line, shows the usage and returns EXIT_USAGE. */
int cli_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs a command, which the functions above then speak for. */
int cli_run(const struct command *command, int argc, char **argv);

/* The subcommands, one a line: extern const struct command NAME_command; */
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command export_command;
extern const struct command jobs_command;
extern const struct command events_command;
extern const struct command job_command;
extern const struct command profile_run_command;
extern const struct command reduce_command;
extern const struct command resolve_command;
extern const struct command pause_command;
extern const struct command resume_command;
extern const struct command admit_command;
extern const struct command doctor_command;
