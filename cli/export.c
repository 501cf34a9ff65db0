/* `rankprof export`: a profile in another tool's format. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/opened.h"
#include "cli/progress.h"
#include "report/export/export.h"

struct request {
    const char *what, *output;
    const struct exporter *exporter;
    struct query query;
    bool redacted;
};

static int read_request(struct request *request, int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"format", required_argument, nullptr, 'f'},
        {"output", required_argument, nullptr, 'o'},
        {"metric", required_argument, nullptr, 'm'},
        {"step", required_argument, nullptr, 's'},
        {"rank", required_argument, nullptr, 'r'},
        {"node", required_argument, nullptr, 'N'},
        {"thread", required_argument, nullptr, 'T'},
        {"redact", no_argument, nullptr, 'R'},
        {},
    };
    struct query *query = &request->query;
    const char *format = nullptr;
    const char **const texts[] = {['f'] = &format,        ['o'] = &request->output, ['m'] = &query->metric,
                                  ['s'] = &query->step,   ['r'] = &query->ranks,    ['N'] = &query->nodes,
                                  ['T'] = &query->threads};
    for (int option; (option = cli_option(argc, argv, "f:o:m:s:r:", options)) != -1;)
        if (option == 'R')
            request->redacted = true;
        else
            *texts[option] = optarg;
    if (argc - optind != 1)
        return error_set(error, "name one results folder, profile.h5 or job id");
    request->what = argv[optind];
    if (!format)
        return error_set(error, "choose a --format: folded, pprof or callgrind");
    if (!(request->exporter = exporter_find(format, error)))
        return -1;
    if (request->output && !strcmp(request->output, "-"))
        request->output = nullptr;
    if (request->exporter->is_binary && !request->output && isatty(STDOUT_FILENO))
        return error_set(error, "the %s format is not for a terminal; give --output FILE",
                         request->exporter->name);
    return 0;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* The file is as private as the profile that it comes from. */
static int write_file(const struct request *request, struct scope *scope)
{
    const char *path = request->output;
    if (!strcmp(text_basename(path), PROFILE_FILE_NAME) || is_same_file(path, request->what))
        return error_set(scope->error, "will not write over the profile %s", path);
    umask(S_IRWXG | S_IRWXO);
    FILE *out = fopen(path, "we");
    if (!out)
        return error_errno(scope->error, "cannot write %s", path);
    int status = request->exporter->write(scope, out);
    bool failed = ferror(out);
    return fclose(out) != 0 || failed ? error_errno(scope->error, "cannot write %s", path) : status;
}

static int run(int argc, char **argv)
{
    struct request request = {};
    struct error error;
    if (read_request(&request, argc, argv, &error) < 0)
        return cli_misuse("%s", error.text);
    struct opened opened;
    if (opened_open_one(&opened, request.what, request.redacted, &error) < 0)
        return cli_fail(&error);
    struct scope *scope = scope_open(opened.profile, &request.query, &error);
    struct scope *shown = scope ? scope_by_default(scope) : nullptr;
    progress_end();
    int status = !shown           ? -1
                 : request.output ? write_file(&request, shown)
                                  : request.exporter->write(shown, stdout);
    scope_close(scope);
    opened_close(&opened);
    return status < 0 ? cli_fail(&error) : EXIT_SUCCESS;
}

const struct command export_command = {
    .name = "export",
    .summary = "write a profile for other viewers",
    .usage = "WHAT --format FORMAT [--output FILE] [OPTION...]",
    .help = "WHAT is a results folder, a profile.h5 or a job id. Amounts are summed over the ranks.\n\n"
            "Formats (-f, --format):\n"
            "  folded     a line for each stack, for flamegraph.pl and its like\n"
            "  pprof      for pprof and 'go tool pprof', with lines and inlined frames\n"
            "  callgrind  for KCachegrind and callgrind_annotate\n\n"
            "Options:\n"
            "  -o, --output=FILE    by default standard output\n"
            "  -s, --step=NAME      by default the one with the most CPU time\n"
            "  -m, --metric=NAME    by default wall_time if it was measured, and else cpu_time\n"
            "  -r, --rank=SET       such as 3, 0-3,7 or 0-1023/64\n"
            "  --node=LIST          names, globs or ranges such as 'n[01-04]'\n"
            "  --thread=SET         numbered within each rank, from 0\n"
            "  --redact             leave out folders\n\n"
            "Examples:\n"
            "  rankprof export 4711 --format folded | flamegraph.pl --countname ns > flame.svg\n"
            "  rankprof export 4711 --format pprof --rank 3 -o rank3.pb.gz\n"
            "  rankprof export 4711 --format callgrind -o callgrind.out.4711\n",
    .run = run,
};
