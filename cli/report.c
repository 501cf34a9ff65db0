/* `rankprof report`: one view of one profile, in one format. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/opened.h"
#include "cli/progress.h"
#include "common/process.h"
#include "common/util.h"
#include "report/array.h"
#include "report/choice.h"
#include "report/format.h"
#include "report/summary/summary.h"
#include "report/view.h"

struct request {
    const char *what, *view, *format;
    struct pool *pool;
    struct query query;
    bool redacted;
    bool narrowed; /* by an option that only suits a single profile */
};

static int read_population(const char *text, struct query *query, struct error *error)
{
    static const char *const names[] = {"ranks", "threads"};
    int chosen = choose("population", text, names, ARRAY_SIZE(names), error);
    query->over_threads = chosen == 1;
    return chosen < 0 ? error_prefix(error, "--over") : 0;
}

/* A list that is given twice holds both. Sets may stand in brackets, as in a list of nodes. */
static const char *join_list(struct pool *pool, const char *list, const char *text, bool is_set)
{
    size_t length = strlen(text);
    if (is_set && text[0] == '[' && text[length - 1] == ']')
        text = pool_printf(pool, "%.*s", (int)length - 2, text + 1);
    return list ? pool_printf(pool, "%s,%s", list, text) : text;
}

static int read_option(struct request *request, int option, const char *text, struct error *error)
{
    struct query *query = &request->query;
    const struct {
        int option;
        const char **text;
    } texts[] = {{'v', &request->view},  {'f', &request->format}, {'m', &query->metric},
                 {'s', &query->step},    {'r', &query->ranks},    {'N', &query->nodes},
                 {'T', &query->threads}, {'M', &query->module},   {'F', &query->function}};
    request->narrowed |= !strchr("fnR", option);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        if (texts[i].option == option)
            *texts[i].text =
                strchr("rNT", option) ? join_list(request->pool, *texts[i].text, text, option != 'N') : text;
    query->inclusive = option == 'i' || (query->inclusive && option != 'E');
    request->redacted |= option == 'R';
    switch (option) {
    case 'n':
        return cli_count("--top", text, &query->top, error);
    case 'D':
        return cli_count("--depth", text, &query->depth, error);
    case 'P':
        query->has_threshold = true;
        return cli_percent("--threshold", text, 100, &query->threshold, error);
    case 'O':
        return read_population(text, query, error);
    default:
        return 0;
    }
}

static int read_request(struct request *request, int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"view", required_argument, nullptr, 'v'},
        {"format", required_argument, nullptr, 'f'},
        {"metric", required_argument, nullptr, 'm'},
        {"step", required_argument, nullptr, 's'},
        {"rank", required_argument, nullptr, 'r'},
        {"node", required_argument, nullptr, 'N'},
        {"thread", required_argument, nullptr, 'T'},
        {"module", required_argument, nullptr, 'M'},
        {"function", required_argument, nullptr, 'F'},
        {"over", required_argument, nullptr, 'O'},
        {"top", required_argument, nullptr, 'n'},
        {"depth", required_argument, nullptr, 'D'},
        {"threshold", required_argument, nullptr, 'P'},
        {"inclusive", no_argument, nullptr, 'i'},
        {"exclusive", no_argument, nullptr, 'E'},
        {"redact", no_argument, nullptr, 'R'},
        {},
    };
    for (int option; (option = cli_option(argc, argv, "v:f:m:s:r:n:i", options)) != -1;)
        if (read_option(request, option, optarg, error) < 0)
            return -1;
    if (argc - optind != 1)
        return error_set(error, "name one results folder, profile.h5 or job id");
    request->what = argv[optind];
    return 0;
}

static int print(const struct table *table, const struct format *format, struct error *error)
{
    struct page page = page_open(stdout);
    progress_end();
    return table ? format->write(table, &page, error) : -1;
}

static int report_array(const struct request *request, const struct opened *opened,
                        const struct format *format, struct error *error)
{
    const struct located *located = &opened->located;
    if (request->narrowed)
        return error_set(error, "%s is a job array; for a view or a filter name one element, such as %s",
                         request->what, located->elements[0].profile);
    struct report_element *elements = POOL_NEW(opened->pool, struct report_element, located->element_count);
    for (size_t i = 0; i < located->element_count; i++)
        elements[i] = (struct report_element){located->elements[i].index, located->elements[i].profile};
    struct report_array array = {elements, located->element_count, NO_DEADLINE};
    struct table *table = array_table(opened->pool, &array, request->redacted, progress_count);
    view_keep_top(table, request->query.top ?: format->for_people ? 40 : SIZE_MAX);
    return print(table, format, error);
}

/* CSV and its like have no place for this, and a script's log has no use for it. */
static void say_quality(struct scope *scope)
{
    struct quality quality = quality_of(scope);
    fflush(stdout);
    cli_say("%s", quality_line(scope->pool, &quality));
    for (size_t i = 0; i < quality.gap_count; i++)
        cli_say("%s", quality.gaps[i]);
}

static int report_profile(const struct request *request, const struct opened *opened, const struct view *view,
                          const struct format *format, struct error *error)
{
    if (view == &summary_view && format == &text_format && main_step(opened->profile) == PROFILE_NONE) {
        struct page page = page_open(stdout);
        progress_end();
        summary_write_empty(opened->profile, &page, SIZE_MAX);
        return 0;
    }
    struct query query = request->query;
    query.for_people = format->for_people;
    query.settings = opened->settings;
    struct scope *scope = scope_open(opened->profile, &query, error);
    int status = scope ? print(view_build(view, scope), format, error) : -1;
    if (status == 0 && !format->for_people && isatty(STDERR_FILENO))
        say_quality(scope);
    scope_close(scope);
    return status;
}

static int run_in(struct pool *pool, int argc, char **argv)
{
    struct request request = {.pool = pool, .format = "text"};
    struct error error;
    const struct view *view;
    const struct format *format;
    if (read_request(&request, argc, argv, &error) < 0 || !(format = format_find(request.format, &error)) ||
        !(view = view_find(request.view, &request.query, &error)))
        return cli_misuse("%s", error.text);

    struct opened opened;
    if (opened_open(&opened, request.what, request.redacted, &error) < 0)
        return cli_fail(&error);
    int status = opened.profile ? report_profile(&request, &opened, view, format, &error)
                                : report_array(&request, &opened, format, &error);
    opened_close(&opened);
    return status < 0 ? cli_fail(&error) : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    struct pool *pool = pool_create();
    int status = run_in(pool, argc, argv);
    pool_free(pool);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "show where a job's time went",
    .usage = "WHAT [--view VIEW] [--format FORMAT] [OPTION...]",
    .help = "WHAT is a results folder, a profile.h5 or a job id, also of a job that is still running.\n\n"
            "Views (-v, --view):\n"
            "  summary    the verdict, findings, split of the time and hotspots (the default)\n"
            "  findings   all findings, by the time at stake\n"
            "  hotspots   functions, with time inside MPI, I/O and OpenMP charged to the call\n"
            "  functions  the flat profile\n"
            "  top-down   the call tree, with the hot path\n"
            "  bottom-up  functions and their callers\n"
            "  modules    programs and libraries, their functions, and the callers of those\n"
            "  lines      source lines\n"
            "  source     the source around the hot lines\n"
            "  imbalance  functions, by the time that perfect balance would save\n"
            "  ranks, nodes, threads, steps\n"
            "             one row for each\n"
            "  timeline   what the cores did as time went by\n"
            "  cores      for how long how many cores were busy\n\n"
            "Views of the analyses, by the profile's item that they need:\n"
            "  wallclock     waits\n"
            "  mpi           mpi, mpi-sites, mpi-sizes, mpi-peers\n"
            "  io            io, io-sites\n"
            "  memory        memory, resident\n"
            "  openmp        openmp, locks\n"
            "  counters      counters, counter-ranks, counter-threads\n"
            "  EVENT@PERIOD  events\n"
            "  any           regions, as the program named them with rankprof.h\n\n"
            "What to look at:\n"
            "  -s, --step=NAME      by default the one with the most CPU time\n"
            "  -m, --metric=NAME    by default wall_time if it was measured, and else cpu_time;\n"
            "                       or an event, or an analysis's, such as mpi_bytes or memory_at_peak\n"
            "  -r, --rank=SET       such as 3, 0-3,7 or 0-1023/64\n"
            "  --node=LIST          names, globs or ranges such as 'n[01-04]'\n"
            "  --thread=SET         numbered within each rank, from 0\n"
            "  --module=GLOB        a program or library\n"
            "  --function=GLOB\n\n"
            "How to show it:\n"
            "  -f, --format=FORMAT  text (the default), csv, json, xml, gcc for editors, or html\n"
            "  -i, --inclusive      rank functions with all that they call\n"
            "  --exclusive          ... by their own amounts (the default)\n"
            "  --over=ranks|threads what the statistics are over\n"
            "  -n, --top=N|all      rows; by default a screenful of text, and all of other formats\n"
            "  --depth=N|all        levels of a tree\n"
            "  --threshold=PERCENT  the least that a row of a tree must have\n"
            "  --redact             leave out source, folders, arguments and user names\n\n"
            "Examples:\n"
            "  rankprof report 4711\n"
            "  rankprof report rankprof-4711 --view top-down --rank 3\n"
            "  rankprof report rankprof-4711 --view bottom-up --function MPI_Allreduce\n"
            "  rankprof report rankprof-4711 --view functions --format csv > functions.csv\n",
    .run = run,
};
