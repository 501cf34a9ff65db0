#include "report/analysis.h"

#include <string.h>
#include <sys/param.h>

#define VIEW_OPTION "--view "
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_-"

const struct analysis_report *const analysis_reports[] = {
    &wallclock_report, &mpi_report,    &io_report,      &memory_report, &openmp_report,
    &counters_report,  &events_report, &regions_report, nullptr,
};

int analyses_collect(struct summary *summary)
{
    for (const struct analysis_report *const *report = analysis_reports; *report; report++) {
        if (!analysis_applies(*report, summary->scope))
            continue;
        struct summary_part part = {.report = *report};
        if (part.report->line && part.report->line(summary, &part.text) < 0)
            return -1;
        *POOL_APPEND(summary->pool, summary->parts, summary->part_count) = part;
    }
    return 0;
}

const struct analysis_report *analysis_of_view(const struct view *wanted)
{
    for (const struct analysis_report *const *report = analysis_reports; *report; report++)
        for (const struct view *const *view = (*report)->views; view && *view; view++)
            if (*view == wanted)
                return *report;
    return nullptr;
}

/* The length of " --rank 3" or its like at the start of the text, or 0. */
static size_t option_length(const char *text)
{
    static const char *const options[] = {" --rank ", " --over ", " --metric ", nullptr};
    for (const char *const *option = options; *option; option++) {
        size_t length = strlen(*option);
        size_t value = strncmp(text, *option, length) == 0 ? strspn(text + length, NAME_CHARACTERS) : 0;
        if (value && strchr(" .,;)", text[length + value]))
            return length + value;
    }
    return 0;
}

/* Sets *options to those with which the advice names a view. It may quote a user's names, so only what is
 * known to be harmless in a shell is taken from it. */
static const struct view *advised_view(struct pool *pool, const char *advice, const char **options)
{
    for (const char *start = advice ?: ""; (start = strstr(start, VIEW_OPTION)); start++) {
        const char *name = start + strlen(VIEW_OPTION), *end = name + strspn(name, NAME_CHARACTERS);
        const struct view *view = view_named(pool_printf(pool, "%.*s", (int)(end - name), name));
        if (!view)
            continue;
        while (option_length(end))
            end += option_length(end);
        *options = pool_printf(pool, "%.*s", (int)(end - start), start);
        return view;
    }
    return nullptr;
}

const struct analysis_report *analysis_of_finding(struct pool *pool, const struct finding *finding)
{
    for (const struct analysis_report *const *report = analysis_reports; *report; report++)
        for (const struct finder_row *row = (*report)->finders; row && row->name; row++)
            if (strcmp(row->name, finding->name) == 0)
                return *report;
    const char *options;
    return analysis_of_view(advised_view(pool, finding->advice, &options));
}

const char *finding_options(struct pool *pool, const struct finding *finding)
{
    const char *options;
    if (advised_view(pool, finding->advice, &options))
        return options;
    const struct analysis_report *report = analysis_of_finding(pool, finding);
    const struct view *view = report ? analysis_first_view(report) : nullptr;
    return view ? pool_printf(pool, VIEW_OPTION "%s", view->name) : nullptr;
}

size_t analysis_views_within(const struct analysis_report *report, const struct scope *scope, size_t entries)
{
    size_t count = 0, held = 0;
    while (report->views && report->views[count])
        count++;
    for (size_t i = 0; i < scope->rank_count; i++)
        held += scope->ranks[i]->rows[DETAIL_ENTRIES].count;
    return held > entries ? MIN(count, 1) : count;
}

const char *analysis_views_left(struct pool *pool, const struct analysis_report *report, size_t built)
{
    const char *names = nullptr;
    for (size_t i = built; report->views && report->views[i]; i++)
        names = names ? pool_printf(pool, "%s, %s", names, report->views[i]->name) : report->views[i]->name;
    return names ? pool_printf(pool, "%s: in a job this large, only 'rankprof report --view' shows %s.",
                               report->title, names)
                 : nullptr;
}
