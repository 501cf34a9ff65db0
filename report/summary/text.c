/* The summary for people. */
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/spec.h"
#include "common/util.h"
#include "report/analysis.h"
#include "report/format.h"
#include "report/order.h"
#include "report/summary/summary.h"

#define NAME_WIDTH 40
#define LEAD_WIDTH 12
#define ONE_LINE (FILE_WIDTH - LEAD_WIDTH)

enum spacing {
    AIRY,
    DENSE, /* no blank lines */
    TERSE, /* nor those on the cores, the memory and the other steps */
};

struct detail {
    size_t hotspots, findings, explained_findings, notes, steps;
    size_t text_width;     /* of a note or a finding's paragraph */
    size_t analysis_width; /* of an analysis's line */
    enum spacing spacing;
};

/* Each is tried in turn. The last fits REPORT_SUMMARY_LINES whatever the names and the analyses are. */
static const struct detail details[] = {
    {10, SIZE_MAX, SIZE_MAX, SIZE_MAX, 8, SIZE_MAX, SIZE_MAX, AIRY},
    {5, 5, 5, 4, 3, 400, 400, AIRY},
    {5, 5, 2, 3, 2, 400, 400, AIRY},
    {4, 4, 1, 3, 2, 300, 300, AIRY},
    {3, 3, 1, 2, 1, 190, 190, AIRY},
    {3, 2, 1, 1, 0, 190, 190, AIRY},
    {3, 1, 1, 1, 0, 190, 190, AIRY},
    {3, 1, 1, 1, 0, 190, 190, DENSE},
    {3, 1, 1, 1, 0, 190, ONE_LINE, DENSE},
    {3, 2, 0, 1, 0, 90, ONE_LINE, DENSE},
    {3, 1, 0, 1, 0, 90, ONE_LINE, TERSE},
};

/* Prose is hard to read across a wide terminal. */
static struct page for_prose(const struct page *page)
{
    return (struct page){page->out, MIN(page->width, FILE_WIDTH), page->colour};
}

static void write_entry(const struct page *page, const char *label, const char *text)
{
    char lead[LEAD_WIDTH + 1];
    snprintf(lead, sizeof lead, "%-*s", LEAD_WIDTH, label);
    page_paragraph(page, lead, INK_PLAIN, text);
}

static void write_gap(const struct page *page, const struct detail *detail)
{
    if (detail->spacing == AIRY)
        fputc('\n', page->out);
}

static const char *say_name(struct pool *pool, const char *name)
{
    return text_cut(pool, name, NAME_WIDTH);
}

static const char *say_job(struct pool *pool, const struct profile_job *job)
{
    if (!*job->scheduler || !*job->id)
        return "";
    return pool_printf(pool, "job %s%s, ", say_name(pool, job->id),
                       *job->name ? pool_printf(pool, " (%s)", say_name(pool, job->name)) : "");
}

static const char *say_ending(struct pool *pool, const struct profile_job *job)
{
    return *job->ending ? pool_printf(pool, ", %s", say_name(pool, job->ending)) : "";
}

static void write_heading(const struct summary *summary, const struct page *page)
{
    struct pool *pool = summary->pool;
    const struct scope *scope = summary->scope;
    const struct usage *usage = summary->usage;
    const char *ranks =
        pool_printf(pool, "%s rank%s", say_count(scope->rank_count).text, plural(scope->rank_count));
    if (!usage->complete && scope->rank_count == 1)
        ranks = pool_printf(pool, "rank %u", scope->ranks[0]->rank);
    const char *nodes = usage->node_count == 1
                            ? say_name(pool, usage->nodes[0].node->name)
                            : pool_printf(pool, "%s nodes", say_count(usage->node_count).text);
    const char *step = scope->profile->step_count > 1
                           ? pool_printf(pool, "step %s, ", say_name(pool, scope->step->name))
                           : "";
    const char *elapsed = pool_printf(pool, "%s", say_seconds(usage->pauses.span).text);
    if (usage->pauses.reasons)
        elapsed = pool_printf(pool, "%s measured of %s", say_seconds(usage->elapsed).text, elapsed);
    page_paragraph(page, "rankprof: ", INK_BOLD,
                   pool_printf(pool, "%s, %s%s%s on %s, %s%s",
                               say_name(pool, text_basename(scope->step->program)),
                               say_job(pool, &scope->profile->job), step, ranks, nodes, elapsed,
                               say_ending(pool, &scope->profile->job)));
}

static void write_split(const struct summary *summary, const struct page *page)
{
    const struct figures *figures = &summary->figures;
    const struct {
        const char *name;
        double share, least;
    } parts[] = {
        {"compute", figures->compute_share, 0},
        {"MPI", figures->mpi_share, 0},
        {"I/O", figures->io_share, 0},
        {"OpenMP waiting", figures->openmp_share, 0},
        {"unsampled", figures->unsampled_share, 0.01},
        {"idle", figures->idle_share, 0},
    };
    const char *text = "";
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (parts[i].share >= parts[i].least)
            text = pool_printf(summary->pool, "%s%s%s %s", text, *text ? ", " : "", parts[i].name,
                               say_share(parts[i].share).text);
    double cores = summary->usage->cores;
    if (*text)
        write_entry(
            page, "Time",
            pool_printf(summary->pool, "%s (of %s core%s)", text, say_count(cores).text, plural(cores)));
}

static void write_efficiency(const struct summary *summary, const struct page *page)
{
    struct pool *pool = summary->pool;
    const struct figures *figures = &summary->figures;
    const char *threads = summary->usage->threaded
                              ? pool_printf(pool, " x threads %s", say_share(figures->thread_efficiency).text)
                              : "";
    /* Samples cannot tell whether a rank left the CPU inside MPI or outside it. */
    const char *caveat =
        !summary->usage->threaded && figures->idle_share >= 0.2 ? " (idle time counts against it)" : "";
    if (!isnan(figures->parallel_efficiency) && summary->scope->rank_count > 1)
        write_entry(page, "Efficiency",
                    pool_printf(pool, "parallel %s = load balance %s x communication %s%s%s",
                                say_share(figures->parallel_efficiency).text,
                                say_share(figures->load_balance).text,
                                say_share(figures->communication_efficiency).text, threads, caveat));
    else if (!isnan(figures->parallel_efficiency) && summary->usage->threaded)
        write_entry(page, "Efficiency",
                    pool_printf(pool, "parallel %s", say_share(figures->parallel_efficiency).text));
}

static void write_cores(const struct summary *summary, const struct page *page)
{
    struct pool *pool = summary->pool;
    const struct job_usage *job = &summary->job;
    if (job->requested_cores && job->elapsed > 0)
        write_entry(page, "Cores",
                    pool_printf(pool, "the job asked for %s; on average %s were busy, and %s did useful work",
                                say_count(job->requested_cores).text,
                                numeral_for_people(job->cpu_time / job->elapsed, UNIT_NUMBER).text,
                                numeral_for_people(job->useful / job->elapsed, UNIT_NUMBER).text));
}

static void write_memory(const struct summary *summary, const struct page *page)
{
    struct pool *pool = summary->pool;
    const struct node_usage *node = summary->fullest_node;
    if (isnan(summary->figures.max_rss))
        return;
    const char *text = pool_printf(pool, "peak %s", say_bytes(summary->figures.max_rss).text);
    if (summary->scope->rank_count > 1) {
        double sum = 0;
        for (size_t i = 0; i < summary->usage->node_count; i++)
            sum += summary->usage->nodes[i].memory;
        text = pool_printf(pool, "%s in rank %u, mean %s", text, summary->largest_rank->rank,
                           say_bytes(sum / summary->scope->rank_count).text);
    }
    if (node)
        text = pool_printf(pool, "%s; %s of the %s limit on %s", text,
                           say_share(summary->figures.memory_share).text,
                           say_bytes(node->node->memory_limit).text, say_name(pool, node->node->name));
    write_entry(page, "Memory", text);
}

static void write_analyses(const struct summary *summary, const struct page *page, size_t width)
{
    for (const struct summary_part *part = summary->parts; part < summary->parts + summary->part_count;
         part++)
        if (part->text)
            write_entry(page, part->report->title, text_cut(summary->pool, part->text, width));
}

static void write_notes(struct pool *pool, const struct quality *quality, const struct page *page,
                        const struct detail *detail)
{
    for (size_t i = 0; i < quality->gap_count && i < detail->notes; i++) {
        size_t more = i + 1 == detail->notes ? quality->gap_count - detail->notes : 0;
        write_entry(page, "Note",
                    pool_printf(pool, "%s%s", text_cut(pool, quality->gaps[i], detail->text_width),
                                more ? pool_printf(pool, " (and %zu more note%s)", more, plural(more)) : ""));
    }
}

static void write_other_steps(const struct summary *summary, const struct page *page, size_t most)
{
    struct pool *pool = summary->pool;
    const struct profile *profile = summary->scope->profile;
    double *weights = POOL_NEW(pool, double, profile->step_count);
    for (size_t i = 0; i < profile->step_count; i++)
        weights[i] = &profile->steps[i] == summary->scope->step ? -1 : profile->steps[i].cpu_time;
    const uint32_t *order = order_by_weight(pool, weights, profile->step_count);
    size_t others = profile->step_count - 1;
    const char *text = "";
    for (size_t i = 0; i < MIN(others, most); i++) {
        const struct profile_step *step = &profile->steps[order[i]];
        const char *about =
            step->rank_count ? pool_printf(pool, "%s, %s CPU", say_name(pool, text_basename(step->program)),
                                           say_seconds(to_seconds(step->cpu_time)).text)
                             : "not measured";
        text = pool_printf(pool, "%s%s%s (%s)", text, i ? ", " : "", say_name(pool, step->name), about);
    }
    if (others > most)
        text = pool_printf(pool, "%s%s%s more; see --view steps", text, *text ? " and " : "",
                           say_count(others - most).text);
    if (others)
        write_entry(page, "Other steps", text);
}

static void write_hotspots(const struct summary *summary, const struct page *page,
                           const struct detail *detail)
{
    const struct hotspots *hotspots = summary->hotspots;
    size_t count = MIN(summary->scope->query.top ?: detail->hotspots, hotspots->count);
    /* Crumbs are only clutter. */
    while (!summary->scope->query.top && count > 1 &&
           hotspots->spots[count - 1].amount < 0.005 * summary->scope->total)
        count--;
    if (!count)
        return;
    struct error ignored;
    write_gap(page, detail);
    text_format.write(hotspots_table(summary->scope, hotspots, count), page, &ignored);
}

static void write_findings(const struct summary *summary, const struct page *page,
                           const struct detail *detail)
{
    struct pool *pool = summary->pool;
    for (size_t i = 0; i < summary->finding_count && i < detail->findings; i++) {
        const struct finding *finding = &summary->findings[i];
        const char *stake =
            finding->stake > 0 ? pool_printf(pool, " (%s at stake)", say_seconds(finding->stake).text) : "";
        page_paragraph(page, pool_printf(pool, "%zu. ", i + 1), finding->stake > 0 ? INK_HOT : INK_BOLD,
                       pool_printf(pool, "%s%s", text_cut(pool, finding->title, detail->text_width), stake));
        if (i >= detail->explained_findings)
            continue;
        page_paragraph(page, "   ", INK_PLAIN, text_cut(pool, finding->evidence, detail->text_width));
        if (finding->advice)
            page_paragraph(page, "   Next: ", INK_PLAIN, text_cut(pool, finding->advice, detail->text_width));
    }
    if (summary->finding_count > detail->findings)
        fprintf(page->out, "... and %zu more; see --view findings\n",
                summary->finding_count - detail->findings);
}

void summary_write_findings(const struct summary *summary, const struct page *page, size_t count)
{
    struct detail detail = details[0];
    struct page prose = for_prose(page);
    detail.findings = count;
    write_findings(summary, &prose, &detail);
}

/* So that the command can be pasted. */
static const char *shell_word(struct pool *pool, const char *word)
{
    char *quoted = pool_array(pool, 4 * strlen(word) + 3, 1), *next = stpcpy(quoted, "'");
    bool plain = true;
    for (const char *at = word; *at; at++) {
        plain &= isalnum((unsigned char)*at) || strchr("_-+./:,@=", *at);
        next = *at == '\'' ? stpcpy(next, "'\\''") : mempcpy(next, at, 1);
    }
    *next = '\'';
    return plain ? word : quoted;
}

static void write_next_step(const struct summary *summary, const struct page *page)
{
    const struct scope *scope = summary->scope;
    struct pool *pool = summary->pool;
    const char *what = scope->query.settings.what;
    const char *step =
        scope->query.step ? pool_printf(pool, " --step %s", shell_word(pool, scope->step->name)) : "";
    const char *options = summary->finding_count ? finding_options(pool, &summary->findings[0]) : nullptr;
    page_paragraph(&(struct page){page->out, SIZE_MAX, page->colour}, "More: ", INK_PLAIN,
                   pool_printf(pool, "rankprof report %s%s %s", what ? shell_word(pool, what) : "RESULTS",
                               step, options ?: "--view top-down"));
}

static void write_with(const struct summary *summary, const struct page *page, const struct detail *detail)
{
    struct page prose = for_prose(page);
    write_heading(summary, &prose);
    page_paragraph(&prose, "Verdict     ", INK_BOLD,
                   text_cut(summary->pool, summary->verdict, detail->text_width));
    write_split(summary, &prose);
    write_efficiency(summary, &prose);
    if (detail->spacing != TERSE) {
        write_cores(summary, &prose);
        write_memory(summary, &prose);
    }
    write_analyses(summary, &prose, detail->analysis_width);
    write_entry(&prose, "Quality", quality_line(summary->pool, &summary->quality));
    write_notes(summary->pool, &summary->quality, &prose, detail);
    if (detail->spacing != TERSE)
        write_other_steps(summary, &prose, detail->steps);
    write_hotspots(summary, page, detail);
    if (summary->finding_count)
        write_gap(page, detail);
    write_findings(summary, &prose, detail);
    write_gap(page, detail);
    write_next_step(summary, page);
}

static ssize_t count_lines(void *cookie, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *(size_t *)cookie += bytes[i] == '\n';
    return (ssize_t)size;
}

static size_t lines_with(const struct summary *summary, const struct page *page, const struct detail *detail)
{
    size_t lines = 0;
    FILE *counter = fopencookie(&lines, "w", (cookie_io_functions_t){.write = count_lines});
    if (!counter)
        return SIZE_MAX;
    write_with(summary, &(struct page){counter, page->width, false}, detail);
    fclose(counter);
    return lines;
}

void summary_write(const struct summary *summary, const struct page *page, size_t lines)
{
    /* A job's output gets a brief form even where the full one would fit. */
    size_t level = lines == SIZE_MAX ? 0 : 1;
    while (level && level + 1 < ARRAY_SIZE(details) && lines_with(summary, page, &details[level]) > lines)
        level++;
    write_with(summary, page, &details[level]);
}

void summary_write_empty(const struct profile *profile, const struct page *page, size_t lines)
{
    struct pool *pool = pool_create();
    struct quality quality = quality_of_empty(pool, profile);
    page_paragraph(page, "rankprof: ", INK_BOLD,
                   pool_printf(pool, "%snothing was measured%s", say_job(pool, &profile->job),
                               say_ending(pool, &profile->job)));
    write_notes(pool, &quality, page, &details[lines == SIZE_MAX ? 0 : 1]);
    struct spec spec;
    struct error ignored;
    if (spec_parse(&spec, profile->job.profile, nullptr, &ignored) == 0 && (spec.ranks[0] || spec.nodes[0]))
        write_entry(page, "Note",
                    pool_printf(pool, "does '%s' select any rank of this job? Ranks and nodes count from 0",
                                say_name(pool, profile->job.profile)));
    if (!quality.gap_count)
        write_entry(
            page, "Note",
            "no selected rank ran a dynamically linked program, or none could write to its node's spool");
    pool_free(pool);
}
