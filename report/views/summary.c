/* The summary and its findings, as tables. */
#include "report/summary/summary.h"

#include "report/analysis.h"

#define HOTSPOTS_KEPT 10

static void add_text(struct table *record, const char *name, const char *text)
{
    table_add_column(record, name, UNIT_TEXT);
    table_text(record, text);
}

static void add_number(struct table *record, const char *name, enum unit unit, double number)
{
    table_add_column(record, name, unit);
    table_number(record, number);
}

static struct table *findings_table(const struct summary *summary)
{
    static const struct column columns[] = {
        {"finding", UNIT_TEXT}, {"stake", UNIT_SECONDS}, {"share", UNIT_SHARE},
        {"title", UNIT_TEXT},   {"evidence", UNIT_TEXT}, {"advice", UNIT_TEXT},
        {"file", UNIT_TEXT},    {"line", UNIT_INDEX},    {}};
    static const struct field layout[] = {{"title", "Finding", LOOK_CODE, 0}, {}};
    struct table *table = table_create(summary->pool, "findings", columns);
    for (size_t i = 0; i < summary->finding_count; i++) {
        const struct finding *finding = &summary->findings[i];
        table_text(table, finding->name);
        table_number(table, finding->stake);
        table_number(table, share_of(finding->stake, summary->usage->elapsed));
        table_text(table, finding->title);
        table_text(table, finding->evidence);
        table_text(table, finding->advice);
        table_text(table, finding->file);
        table_number(table, if_known(finding->line));
    }
    table->layout = layout;
    return table;
}

static struct table *notes_table(const struct summary *summary)
{
    static const struct column columns[] = {{"note", UNIT_TEXT}, {}};
    struct table *table = table_create(summary->pool, "notes", columns);
    for (size_t i = 0; i < summary->quality.gap_count; i++)
        table_text(table, summary->quality.gaps[i]);
    return table;
}

static struct table *analyses_table(const struct summary *summary)
{
    static const struct column columns[] = {
        {"analysis", UNIT_TEXT}, {"text", UNIT_TEXT}, {"view", UNIT_TEXT}, {}};
    struct table *table = table_create(summary->pool, "analyses", columns);
    for (const struct summary_part *part = summary->parts; part < summary->parts + summary->part_count;
         part++) {
        if (!part->text)
            continue;
        const struct view *view = analysis_first_view(part->report);
        table_text(table, part->report->title);
        table_text(table, part->text);
        table_text(table, view ? view->name : nullptr);
    }
    return table;
}

static void write_summary(const void *summary, const struct page *page)
{
    summary_write(summary, page, SIZE_MAX);
}

struct table *summary_table(const struct summary *summary)
{
    struct scope *scope = summary->scope;
    const struct profile_job *job = &scope->profile->job;
    const struct quality *quality = &summary->quality;
    struct table *record = table_create(summary->pool, "summary", nullptr);
    record->is_record = true;
    add_text(record, "job", job->id);
    add_text(record, "name", job->name);
    add_text(record, "user", job->user);
    add_text(record, "command", job->command);
    add_text(record, "profile", *scope->step->profile ? scope->step->profile : job->profile);
    add_text(record, "ending", job->ending);
    add_text(record, "step", scope->step->name);
    add_text(record, "program", text_basename(scope->step->program));
    add_text(record, "verdict", summary->verdict);
#define ADD(name, unit) add_number(record, #name, UNIT_##unit, summary->figures.name);
    FIGURES(ADD)
#undef ADD
    add_number(record, "cores", UNIT_COUNT, summary->usage->cores);
    add_number(record, "sampled_share", UNIT_SHARE, quality->sampled);
    add_number(record, "unwound_share", UNIT_SHARE, quality->unwound);
    add_number(record, "named_share", UNIT_SHARE, quality->named);
    add_number(record, "samples", UNIT_COUNT, quality->samples);
    add_number(record, "rate", UNIT_NUMBER, quality->rate);
    add_number(record, "asked_rate", UNIT_NUMBER, quality->asked_rate);
    add_number(record, "measured_time", UNIT_SECONDS, summary->usage->elapsed);
    add_number(record, "paused_cpu_time", UNIT_SECONDS, summary->usage->pauses.cpu_time);

    table_attach(record, findings_table(summary));
    table_attach(record, hotspots_table(scope, summary->hotspots, scope->query.top ?: HOTSPOTS_KEPT));
    table_attach(record, steps_table(scope));
    table_attach(record, notes_table(summary));
    table_attach(record, analyses_table(summary));
    record->prose = write_summary;
    record->subject = summary;
    return record;
}

static struct table *build_summary(struct scope *scope)
{
    const struct summary *summary = summary_of(scope);
    return summary ? summary_table(summary) : nullptr;
}

static void write_findings(const void *subject, const struct page *page)
{
    const struct summary *summary = subject;
    if (summary->finding_count)
        summary_write_findings(summary, page, scope_top(summary->scope, SIZE_MAX));
    else
        page_paragraph(page, "", INK_PLAIN, summary->verdict);
}

static struct table *build_findings(struct scope *scope)
{
    const struct summary *summary = summary_of(scope);
    if (!summary)
        return nullptr;
    struct table *table = findings_table(summary);
    table_truncate(table, scope_top(scope, SIZE_MAX));
    table->prose = write_findings;
    table->subject = summary;
    return table;
}

const struct view summary_view = {"summary", 0, build_summary};
const struct view findings_view = {"findings", 0, build_findings};
