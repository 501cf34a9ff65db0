#include "cli/cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/progress.h"
#include "common/nearest.h"
#include "common/printable.h"

#define OPTIONS_MAX 48

static const struct command *running;

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    progress_end();
    char line[4096];
    vsnprintf(line, sizeof line, format, arguments);
    fprintf(stderr, "rankprof: %s\n", printable(line));
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

int cli_fail(const struct error *error)
{
    cli_say("%s", error->text);
    return EXIT_FAILURE;
}

int cli_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    if (running)
        fprintf(stderr, "Usage: rankprof %s %s\nSee 'rankprof %s --help'.\n", running->name, running->usage,
                running->name);
    else
        fputs("See 'rankprof --help'.\n", stderr);
    return EXIT_USAGE;
}

static int refuse_option(const char *argument, const struct option *options)
{
    if (strncmp(argument, "--", 2) != 0)
        return cli_misuse("unknown option '-%c'", optopt);
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
    struct nearest nearest = {.typed = typed};
    for (; options->name; options++)
        nearest_consider(&nearest, options->name);
    if (!nearest.name)
        return cli_misuse("unknown option '--%s'", typed);
    if (!strcmp(nearest.name, typed))
        return cli_misuse("option '--%s' takes no value", typed);
    return cli_misuse("unknown option '--%s'; did you mean '--%s'?", typed, nearest.name);
}

int cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
    struct option with_help[OPTIONS_MAX + 2] = {{"help", no_argument, nullptr, 'h'}};
    for (size_t i = 0; options && i < OPTIONS_MAX && options[i].name; i++)
        with_help[i + 1] = options[i];
    int in_order = *letters == '+';
    char all_letters[2 * OPTIONS_MAX];
    snprintf(all_letters, sizeof all_letters, "%s:h%s", in_order ? "+" : "", letters + in_order);

    int option = getopt_long(argc, argv, all_letters, with_help, nullptr);
    switch (option) {
    case 'h':
        printf("Usage: rankprof %s %s\n\n%s", running->name, running->usage, running->help);
        exit(EXIT_SUCCESS);
    case ':':
        exit(cli_misuse("option '%s' needs a value", argv[optind - 1]));
    case '?':
        exit(refuse_option(argv[optind - 1], with_help));
    default:
        return option;
    }
}

int cli_count(const char *option, const char *text, size_t *count, struct error *error)
{
    char *end;
    *count = strtoull(text, &end, 10);
    if (!strcasecmp(text, "all"))
        *count = SIZE_MAX;
    else if (!isdigit((unsigned char)*text) || *end || !*count)
        return error_set(error, "%s takes a number above 0 or 'all', not '%s'", option, text);
    return 0;
}

int cli_percent(const char *option, const char *text, double most, double *share, struct error *error)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= most))
        return error_set(error, "%s takes a percentage from 0 to %.0f, not '%s'", option, most, text);
    *share = percent / 100;
    return 0;
}

int cli_run(const struct command *command, int argc, char **argv)
{
    running = command;
    int status = command->run(argc, argv);
    progress_end();
    return status;
}
