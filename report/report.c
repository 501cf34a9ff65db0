#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/printable.h"
#include "common/util.h"
#include "report/analysed.h"
#include "report/analysis.h"
#include "report/format.h"

/* A pass over this many entries takes a small part of a second. */
#define QUICK_PASS_ENTRIES 1000000

struct report *report_create(struct profile *profile, const struct report_settings *settings,
                             struct error *error)
{
    struct report *report = calloc(1, sizeof *report);
    if (!report) {
        error_errno(error, "cannot make the report");
        return nullptr;
    }
    report->profile = profile;
    if (main_step(profile) == PROFILE_NONE)
        return report;
    struct query query = {.for_people = true, .settings = settings ? *settings : (struct report_settings){}};
    if ((report->scope = scope_open(profile, &query, &report->error)) &&
        (report->summary = summary_of(report->scope)))
        return report;
    *error = report->error;
    report_free(report);
    return nullptr;
}

void report_free(struct report *report)
{
    if (report)
        scope_close(report->scope);
    free(report);
}

static void write_summary(const struct report *report, const struct page *page, size_t lines)
{
    if (report->summary)
        summary_write(report->summary, page, lines);
    else
        summary_write_empty(report->profile, page, lines);
}

int report_write_summary(struct report *report, FILE *out, struct error *)
{
    struct page page = page_open(out);
    page.width = FILE_WIDTH;
    write_summary(report, &page, REPORT_SUMMARY_LINES);
    return 0;
}

/* Views that would read every rank of a large job are left to `rankprof report`, since nodes wait for this.
 */
static bool belongs_in_file(const struct view *view, const struct summary *summary)
{
    const struct scope *scope = summary->scope;
    if (view == &steps_view)
        return scope->profile->step_count > 1;
    if (view == &imbalance_view || view == &ranks_view)
        return scope->rank_count > 1;
    if (view == &nodes_view)
        return summary->usage->node_count > 1;
    if (view == &functions_view || view == &top_down_view)
        return true;
    if (scope_pass_is_slow(scope))
        return false;
    if (view == &threads_view || view == &cores_view)
        return summary->usage->threaded;
    return view != &source_view || scope->profile->source_count;
}

static int write_table(struct report *report, const struct table *table, const struct page *page)
{
    if (!table)
        return -1;
    fputs("\n\n", page->out);
    return text_format.write(table, page, &report->error);
}

static int write_analysis(struct report *report, const struct analysis_report *analysis,
                          const struct page *page)
{
    struct scope *scope = report->scope;
    size_t count = analysis_views_within(analysis, scope, QUICK_PASS_ENTRIES);
    for (size_t i = 0; i < count; i++) {
        const struct table *table = analysis->views[i]->build(scope);
        if (!table || (table_rows(table) && write_table(report, table, page) < 0))
            return -1;
    }
    const char *left = analysis_views_left(scope->pool, analysis, count);
    if (left) {
        fputc('\n', page->out);
        page_paragraph(page, "", INK_FAINT, left);
    }
    return 0;
}

static struct table *build_view(struct report *report, const struct view *view)
{
    bool is_of_code = view == &functions_view || view == &top_down_view || view == &source_view;
    struct scope *scope = is_of_code ? scope_by_default(report->scope) : report->scope;
    return scope ? view->build(scope) : nullptr;
}

/* What was asked for by name comes before the views of the samples. */
static int write_views(struct report *report, const struct page *page)
{
    static const struct view *const views[] = {
        &steps_view, &functions_view, &top_down_view, &source_view, &imbalance_view,
        &ranks_view, &nodes_view,     &threads_view,  &cores_view,  &timeline_view};
    const struct summary *summary = report->summary;
    for (size_t i = 0; i < summary->part_count; i++)
        if (write_analysis(report, summary->parts[i].report, page) < 0)
            return -1;
    for (size_t i = 0; i < ARRAY_SIZE(views); i++)
        if (belongs_in_file(views[i], summary) && write_table(report, build_view(report, views[i]), page) < 0)
            return -1;
    return 0;
}

int report_write_text(struct report *report, FILE *out, struct error *error)
{
    struct page page = {out, FILE_WIDTH, false};
    write_summary(report, &page, SIZE_MAX);
    return report->summary && write_views(report, &page) < 0 ? error_set(error, "%s", report->error.text) : 0;
}

static void copy_text(char *to, size_t size, const char *text)
{
    snprintf(to, size, "%s", text);
    printable(to);
}

void report_headline(const struct report *report, struct report_headline *headline)
{
    const struct summary *summary = report->summary;
    *headline = (struct report_headline){.verdict = "Nothing was measured.",
                                         .elapsed = NAN,
                                         .cpu_time = NAN,
                                         .max_rss = NAN,
                                         .mpi_share = NAN,
                                         .load_balance = NAN,
                                         .communication_efficiency = NAN,
                                         .parallel_efficiency = NAN,
                                         .efficiency = NAN,
                                         .wasted_core_hours = NAN};
    if (!summary)
        return;
    const struct profile_step *step = summary->scope->step;
    copy_text(headline->program, sizeof headline->program, text_basename(step->program));
    copy_text(headline->verdict, sizeof headline->verdict, summary->verdict);
    if (summary->hotspots->count)
        copy_text(headline->hotspot, sizeof headline->hotspot,
                  text_brief(summary->pool, summary->hotspots->spots[0].name, LABEL_WIDTH));
    if (summary->finding_count && summary->findings[0].stake > 0)
        copy_text(headline->finding, sizeof headline->finding, summary->findings[0].name);
    headline->ranks = step->size ?: step->rank_count;
    headline->nodes = report->profile->job.node_count ?: summary->usage->node_count;
    headline->elapsed = summary->job.elapsed + summary->job.paused;
    headline->cpu_time = summary->job.cpu_time;
    headline->max_rss = if_known(summary->job.max_rss);
    headline->mpi_share = summary->figures.mpi_share;
    headline->load_balance = summary->figures.load_balance;
    headline->communication_efficiency = summary->figures.communication_efficiency;
    headline->parallel_efficiency = summary->figures.parallel_efficiency;
    headline->efficiency = summary->figures.efficiency;
    headline->wasted_core_hours = summary->figures.wasted_core_hours;
}
