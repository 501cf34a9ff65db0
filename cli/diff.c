/* `rankprof diff`: two runs compared. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/opened.h"
#include "cli/progress.h"
#include "common/util.h"
#include "report/choice.h"
#include "report/diff/tables.h"
#include "report/format.h"

/* Apart from the statuses of a comparison that could not be made. */
#define EXIT_ABOVE_LIMIT 3
#define LIMIT_PERCENT_MAX 100000

typedef struct table *table_builder(const struct comparison *comparison);

struct request {
    const char *what[SIDE_COUNT];
    struct comparison_request comparison;
    const struct format *format;
    table_builder *build; /* nullptr for the format's default */
    double limit;         /* a share, or -1 */
    bool redacted;
};

static int read_view(const char *text, struct request *request, struct error *error)
{
    static const char *const names[] = {"summary", "functions", "top-down"};
    static table_builder *const builders[] = {diff_summary_table, diff_functions_table, diff_top_down_table};
    int chosen = choose("view", text, names, ARRAY_SIZE(names), error);
    request->build = chosen < 0 ? nullptr : builders[chosen];
    return chosen;
}

static void read_steps(char *text, const char *steps[SIDE_COUNT])
{
    steps[BEFORE] = strsep(&text, ",");
    steps[AFTER] = text ? text : steps[BEFORE];
}

static int read_option(struct request *request, int option, char *text, struct error *error)
{
    static const char *const scalings[] = {[SCALING_STRONG] = "strong", [SCALING_WEAK] = "weak"};
    struct comparison_request *comparison = &request->comparison;
    struct query *query = &comparison->query;
    const char **const texts[] = {
        ['m'] = &query->metric, ['r'] = &query->ranks, ['M'] = &query->module, ['F'] = &query->function};
    bool *const flags[] = {
        ['i'] = &query->inclusive, ['C'] = &comparison->inside_calls, ['R'] = &request->redacted};
    int chosen;
    switch (option) {
    case 'v':
        return read_view(text, request, error);
    case 'f':
        return (request->format = format_find(text, error)) ? 0 : -1;
    case 'n':
        return cli_count("--top", text, &query->top, error);
    case 'L':
        return cli_percent("--fail-above", text, LIMIT_PERCENT_MAX, &request->limit, error);
    case 'S':
        chosen = choose("scaling", text, scalings, ARRAY_SIZE(scalings), error);
        comparison->scaling = chosen < 0 ? SCALING_NONE : (enum scaling)chosen;
        return chosen;
    case 's':
        read_steps(text, comparison->steps);
        return 0;
    default:
        if (text)
            *texts[option] = text;
        else
            *flags[option] = true;
        return 0;
    }
}

static int read_request(struct request *request, int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"scaling", required_argument, nullptr, 'S'},  {"fail-above", required_argument, nullptr, 'L'},
        {"view", required_argument, nullptr, 'v'},     {"format", required_argument, nullptr, 'f'},
        {"step", required_argument, nullptr, 's'},     {"metric", required_argument, nullptr, 'm'},
        {"rank", required_argument, nullptr, 'r'},     {"module", required_argument, nullptr, 'M'},
        {"function", required_argument, nullptr, 'F'}, {"top", required_argument, nullptr, 'n'},
        {"inclusive", no_argument, nullptr, 'i'},      {"inside-calls", no_argument, nullptr, 'C'},
        {"redact", no_argument, nullptr, 'R'},         {},
    };
    *request = (struct request){.comparison.scaling = SCALING_NONE, .format = &text_format, .limit = -1};
    for (int option; (option = cli_option(argc, argv, "v:f:s:m:r:n:i", options)) != -1;)
        if (read_option(request, option, optarg, error) < 0)
            return -1;
    if (argc - optind != SIDE_COUNT)
        return error_set(error, "name two runs, each by its results folder, profile.h5 or job id");
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        request->what[side] = argv[optind + side];
        request->comparison.names[side] = !request->redacted ? request->what[side]
                                          : side == BEFORE   ? "A"
                                                             : "B";
    }
    request->comparison.query.for_people = request->format->for_people;
    return 0;
}

/* Returns the exit status. */
static int show(const struct request *request, const struct comparison *comparison, struct error *error)
{
    table_builder *usual = request->format == &text_format ? diff_summary_table : diff_functions_table;
    const struct table *table = (request->build ?: usual)(comparison);
    struct page page = page_open(stdout);
    const char *excess = nullptr;
    progress_end();
    int status = request->format->write(table, &page, error);
    fflush(stdout);
    if (status < 0 ||
        (request->limit >= 0 && comparison_judge(comparison, request->limit, &excess, error) < 0))
        return cli_fail(error);
    if (!excess)
        return EXIT_SUCCESS;
    cli_say("%s, which is above the limit of %g%%", excess, 100 * request->limit);
    return EXIT_ABOVE_LIMIT;
}

static int run(int argc, char **argv)
{
    struct request request;
    struct error error;
    if (read_request(&request, argc, argv, &error) < 0)
        return cli_misuse("%s", error.text);
    struct opened before, after;
    if (opened_open_one(&before, request.what[BEFORE], request.redacted, &error) < 0)
        return cli_fail(&error);
    if (opened_open_one(&after, request.what[AFTER], request.redacted, &error) < 0) {
        opened_close(&before);
        return cli_fail(&error);
    }
    struct comparison *comparison =
        comparison_open((struct profile *[]){before.profile, after.profile}, &request.comparison, &error);
    int status = comparison ? show(&request, comparison, &error) : cli_fail(&error);
    comparison_close(comparison);
    opened_close(&after);
    opened_close(&before);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "show what got slower or faster between two runs",
    .usage = "A B [--scaling strong|weak] [--fail-above PERCENT] [OPTION...]",
    .help = "A is the earlier or smaller run and B the other: results folders, profile.h5 files or job ids.\n"
            "Functions are matched by name, so the two may be of different builds.\n\n"
            "  --scaling=strong|weak  where B, on more cores, falls short of ideal scaling: with the same\n"
            "                         problem (strong), or with the same problem for each core (weak)\n"
            "  --fail-above=PERCENT   exit with status 3 if the CPU time or the elapsed time grew by more.\n"
            "                         With --metric, that alone is judged; with --function or --module,\n"
            "                         the time in and under those; with --scaling, the loss\n\n"
            "What to compare:\n"
            "  -s, --step=NAME[,NAME] of both, or of A and of B; by default those with the most CPU time\n"
            "  -m, --metric=NAME      by default cpu_time\n"
            "  -r, --rank=SET         such as 3, 0-3,7 or 0-1023/64\n"
            "  --module=GLOB, --function=GLOB\n"
            "  --inside-calls         look inside MPI, I/O, OpenMP and the language's own library\n\n"
            "How to show it:\n"
            "  -v, --view=VIEW        summary (the default for text), functions, or top-down for call paths\n"
            "  -f, --format=FORMAT    text (the default), csv, json, xml, or gcc for editors\n"
            "  -i, --inclusive        rank functions with all that they call\n"
            "  -n, --top=N|all        rows; by default text has the changes that stand out from the noise\n"
            "  --redact               leave out folders and user names\n\n"
            "Examples:\n"
            "  rankprof diff 4711 4712\n"
            "  rankprof diff baseline candidate --fail-above 5\n"
            "  rankprof diff 4711 4711 --step 0,1 --scaling strong\n",
    .run = run,
};
