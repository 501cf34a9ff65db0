/* A comparison's verdict and totals, and what limits their worth. */
#include <math.h>

#include "common/util.h"
#include "report/diff/tables.h"
#include "report/format.h"
#include "report/metric.h"
#include "report/quality.h"
#include "report/summary/summary.h"

/* A smaller change of a total is called none. */
#define LEAST_CHANGE 0.02
#define BLURRED_SHARE 0.01
#define NOTES_PER_RUN 3

static const char *const side_titles[] = {"Before", "After"};

/* Times are singular, and counts and bytes may not be. */
static const char *say_change(struct pool *pool, double before, double after, enum unit unit)
{
    if (fabs(after - before) <= LEAST_CHANGE * before)
        return unit == UNIT_SECONDS ? "is about the same" : "stayed about the same";
    if (before == 0)
        return "rose from nothing";
    if (after >= 2 * before)
        return pool_printf(pool, "rose %.1f-fold", after / before);
    return pool_printf(pool, "%s by %s", after > before ? "rose" : "fell",
                       say_share(fabs(after / before - 1)).text);
}

static const char *say_largest(const struct comparison *comparison, int sign, const char *lead)
{
    struct change change;
    uint32_t function = diff_largest_change(comparison, sign, &change);
    if (function == PROFILE_NONE)
        return "";
    return pool_printf(
        comparison->pool, " %s %s (%s).", lead,
        text_brief(comparison->pool, comparison->matching.functions[function].name, LABEL_WIDTH),
        numeral_for_people(change.excess, unit_of_change(comparison->runs[AFTER].scope->unit)).text);
}

static const char *verdict_of(const struct comparison *comparison)
{
    struct pool *pool = comparison->pool;
    const struct compared_run *before = &comparison->runs[BEFORE], *after = &comparison->runs[AFTER];
    if (comparison_is_scaled(comparison))
        return pool_printf(pool, "%s scaling from %s to %s cores is %s efficient.%s",
                           comparison->request.scaling == SCALING_WEAK ? "Weak" : "Strong",
                           say_count(before->workers).text, say_count(after->workers).text,
                           say_share(scaling_efficiency(comparison)).text,
                           say_largest(comparison, 1, "The largest loss is in"));
    const char *metric = metric_heading(after->scope);
    enum unit unit = after->scope->unit;
    const char *totals =
        comparison_is_filtered(comparison)
            ? pool_printf(pool, "%s in and under the chosen functions %s.", metric,
                          say_change(pool, before->wanted, after->wanted, unit))
            : pool_printf(pool, "%s %s, and elapsed time %s.", metric,
                          say_change(pool, before->total, after->total, unit),
                          say_change(pool, before->usage->elapsed, after->usage->elapsed, UNIT_SECONDS));
    return pool_printf(pool, "%s%s%s", totals, say_largest(comparison, 1, "The largest rise is in"),
                       say_largest(comparison, -1, "The largest fall is in"));
}

static bool is_much_blurred(const struct comparison *comparison, const struct compared_run *run)
{
    double blurred = 0;
    for (size_t i = 0; i < comparison->matching.function_count; i++)
        blurred += comparison->matching.functions[i].blurred ? run->functions.exclusive[i] : 0;
    return blurred > BLURRED_SHARE * run->scope->total;
}

static void note_run(struct table *notes, const struct comparison *comparison, enum side side)
{
    const struct compared_run *run = &comparison->runs[side];
    const char *name = comparison->request.names[side];
    struct quality quality = quality_of(run->scope);
    for (size_t i = 0; i < quality.gap_count && i < NOTES_PER_RUN; i++)
        table_text(notes, pool_printf(notes->pool, "%s: %s", name, quality.gaps[i]));
    if (quality.gap_count > NOTES_PER_RUN)
        table_text(notes, pool_printf(notes->pool, "%s: rankprof report has more notes", name));
    if (comparison_is_scaled(comparison) && run->workers > run->usage->cores)
        table_text(notes,
                   pool_printf(notes->pool, "%s had only %s core%s to run on, and idle time is of those",
                               name, say_count(run->usage->cores).text, plural(run->usage->cores)));
}

static struct table *notes_table(const struct comparison *comparison)
{
    static const struct column columns[] = {{"note", UNIT_TEXT}, {}};
    const struct compared_run *before = &comparison->runs[BEFORE], *after = &comparison->runs[AFTER];
    struct table *notes = table_create(comparison->pool, "notes", columns);
    if (!comparison_is_scaled(comparison) && before->scope->rank_count != after->scope->rank_count)
        table_text(notes,
                   before->usage->complete && after->usage->complete
                       ? "the runs differ in their number of ranks; --scaling strong or weak allows for that"
                       : "the sums are over different numbers of ranks; --rank chooses the same ones");
    if (comparison_is_scaled(comparison) && before->workers >= after->workers)
        table_text(notes, "--scaling expects the second run to use more cores than the first");
    if (is_much_blurred(comparison, before) || is_much_blurred(comparison, after))
        table_text(notes, "stripped code of different builds can only be compared module by module; "
                          "rankprof resolve --search-dir names it");
    note_run(notes, comparison, BEFORE);
    note_run(notes, comparison, AFTER);
    return notes;
}

static void write_entry(const struct page *page, const char *label, enum ink ink, const char *text)
{
    char lead[16];
    snprintf(lead, sizeof lead, "%-9s", label);
    page_paragraph(page, lead, ink, text);
}

static void write_run(const struct comparison *comparison, enum side side, const struct page *page)
{
    struct pool *pool = comparison->pool;
    const struct compared_run *run = &comparison->runs[side];
    struct scope *scope = run->scope;
    struct quality quality = quality_of(scope);
    const char *ending = scope->profile->job.ending;
    const char *step =
        scope->profile->step_count > 1 ? pool_printf(pool, "step %s, ", scope->step->name) : "";
    write_entry(page, side_titles[side], INK_PLAIN,
                pool_printf(pool, "%s: %s, %s%s rank%s, %s elapsed, %s%s%s", comparison->request.names[side],
                            text_basename(scope->step->program), step, say_count(scope->rank_count).text,
                            plural(scope->rank_count), say_seconds(run->usage->elapsed).text,
                            say_amount(scope, scope->total), *ending ? ", " : "", ending));
    write_entry(page, "", INK_FAINT, metric_quality_line(scope, &quality));
}

struct prose {
    const struct comparison *comparison;
    const struct table *record;
};

enum part { PART_FUNCTIONS, PART_TOP_DOWN, PART_NOTES };

static void write_prose(const void *subject, const struct page *page)
{
    const struct prose *prose = subject;
    struct table *const *parts = prose->record->parts;
    write_entry(page, "Verdict", INK_BOLD, table_text_at(prose->record, 0, "verdict"));
    write_run(prose->comparison, BEFORE, page);
    write_run(prose->comparison, AFTER, page);
    for (size_t i = 0; i < table_rows(parts[PART_NOTES]); i++)
        write_entry(page, "Note", INK_PLAIN, table_row(parts[PART_NOTES], i)->text);
    for (enum part part = PART_FUNCTIONS; part < PART_NOTES; part++) {
        struct error ignored;
        fputc('\n', page->out);
        text_format.write(parts[part], page, &ignored);
    }
}

static void add_figures(struct table *record, const struct compared_run *run, const char *side)
{
    const struct {
        struct column column;
        double value;
    } figures[] = {
        {{"ranks", UNIT_COUNT}, run->scope->rank_count},
        {{"cores", UNIT_COUNT}, run->workers},
        {{"elapsed", UNIT_SECONDS}, run->usage->elapsed},
        {{"total", run->scope->unit}, run->scope->total},
    };
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++) {
        table_add_column(record, pool_printf(record->pool, "%s_%s", figures[i].column.name, side),
                         figures[i].column.unit);
        table_number(record, figures[i].value);
    }
}

struct table *diff_summary_table(const struct comparison *comparison)
{
    static const struct column columns[] = {{"verdict", UNIT_TEXT}, {"scaling_efficiency", UNIT_SHARE}, {}};
    struct table *record = table_create(comparison->pool, "comparison", columns);
    record->is_record = true;
    table_text(record, verdict_of(comparison));
    table_number(record, comparison_is_scaled(comparison) ? scaling_efficiency(comparison) : NAN);
    add_figures(record, &comparison->runs[BEFORE], "before");
    add_figures(record, &comparison->runs[AFTER], "after");
    table_attach(record, diff_functions_table(comparison));
    table_attach(record, diff_top_down_table(comparison));
    table_attach(record, notes_table(comparison));

    struct prose *prose = POOL_NEW(comparison->pool, struct prose, 1);
    *prose = (struct prose){comparison, record};
    record->prose = write_prose;
    record->subject = prose;
    return record;
}
