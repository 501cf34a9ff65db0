#include "report/html/analyses.h"

#include <string.h>
#include <sys/param.h>

#include "report/analysis.h"
#include "report/html/chart.h"
#include "report/html/element.h"

#define VIEW_ROWS_MAX 1000
/* A pass over this many entries takes about a second. */
#define PASS_ENTRIES_MAX 10000000

/* The cells of the fields, as "0", "1"..., and what places a row in a tree or in the source. */
static struct table *rows_table(const struct table *view, const struct field *fields, size_t count,
                                struct pool *pool)
{
    static const struct column places[] = {
        {"depth", UNIT_INDEX}, {"line", UNIT_INDEX}, {"file", UNIT_TEXT}, {}};
    struct table *table = table_create(pool, "rows", nullptr);
    for (const struct field *field = fields; field->column; field++)
        table_add_column(table, pool_printf(pool, "%td", field - fields), table_unit(view, field->column));
    size_t field_count = table->column_count;
    for (const struct column *place = places; place->name; place++)
        if (table_find(view, place->name) >= 0)
            table_add_column(table, place->name, table_unit(view, place->name));
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct field *field =
                i < field_count ? &fields[i] : &(struct field){.column = table->columns[i].name};
            if (table->columns[i].unit == UNIT_TEXT)
                table_text(table, table_field_text(pool, view, row, field));
            else
                table_number(table, table_number_at(view, row, field->column));
        }
    }
    return table;
}

/* The table's group, and then the fields of its layout that it has. Ends in {}. */
static const struct field *shown_fields(const struct table *view, struct pool *pool)
{
    struct field *fields = nullptr;
    size_t count = 0;
    if (view->group)
        *POOL_APPEND(pool, fields, count) = (struct field){view->group, "", LOOK_NAME, 0};
    for (const struct field *field = table_fields(view); field->column; field++)
        if (table_find(view, field->column) >= 0 &&
            !(view->chart.kind && strcmp(field->column, "chart") == 0))
            *POOL_APPEND(pool, fields, count) = *field;
    *POOL_APPEND(pool, fields, count) = (struct field){};
    return fields;
}

static void attach_rows(const void *subject, size_t rows, struct table *record)
{
    static const struct column columns[] = {
        {"title", UNIT_TEXT}, {"look", UNIT_TEXT}, {"unit", UNIT_TEXT}, {}};
    static const char *const looks[] = {[LOOK_PLAIN] = "plain", [LOOK_BAR] = "bar",     [LOOK_NAME] = "name",
                                        [LOOK_TREE] = "tree",   [LOOK_PLACE] = "place", [LOOK_CODE] = "code"};
    const struct table *view = subject;
    const struct field *fields = shown_fields(view, record->pool);
    struct table *table = table_create(record->pool, "fields", columns);
    for (const struct field *field = fields; field->column; field++) {
        table_text(table, field->title);
        table_text(table, looks[field->look]);
        table_text(table, unit_name(table_unit(view, field->column)));
    }
    table_attach(record, table);
    table_attach(record, rows_table(view, fields, MIN(rows, table_rows(view)), record->pool));
}

static struct table *view_record(const struct table *view)
{
    static const struct column columns[] = {{"title", UNIT_TEXT}, {"row_count", UNIT_COUNT}, {}};
    static const struct column note_columns[] = {{"note", UNIT_TEXT}, {}};
    struct table *record = table_create(view->pool, "view", columns),
                 *notes = table_create(view->pool, "notes", note_columns);
    table_text(record, view->title ?: view->name);
    table_number(record, table_rows(view) + view->hidden);
    for (size_t i = 0; i < view->note_count; i++)
        table_text(notes, view->notes[i]);
    table_attach(record, notes);
    return record;
}

/* A view with at most `top` rows, in a scope of its own that the caller closes. nullptr on failure. */
static struct table *build(const struct scope *first, const struct view *view, size_t top,
                           struct scope **scope)
{
    struct query query = first->query;
    query.top = top;
    *scope = scope_open(first->profile, &query, first->error);
    return *scope ? view->build(*scope) : nullptr;
}

/* A chart is of all the rows, which are gone again once it is made. */
static int attach_chart(const struct scope *first, const struct view *view, const struct table *table,
                        size_t bytes, struct table *record)
{
    if (table->chart.kind == CHART_NONE)
        return 0;
    struct scope *scope = nullptr;
    const struct table *whole = table->hidden ? build(first, view, SIZE_MAX, &scope) : table;
    if (whole)
        chart_attach(whole, bytes, record);
    scope_close(scope);
    return whole ? 0 : -1;
}

/* Returns whether it has rows, or -1. */
static int write_view(const struct scope *first, const struct view *view, size_t *bytes, FILE *out)
{
    struct scope *scope;
    const struct table *table = build(first, view, VIEW_ROWS_MAX, &scope);
    int status = table ? table_rows(table) > 0 : -1;
    if (status > 0) {
        struct table *record = view_record(table);
        struct element element = {.kind = "view",
                                  .name = view->name,
                                  .step = first->selection.step,
                                  .fixed = record,
                                  .attach = attach_rows,
                                  .subject = table,
                                  .rows = MIN(table_rows(table), VIEW_ROWS_MAX)};
        if (attach_chart(first, view, table, *bytes * 2 / 3, record) < 0 ||
            element_write(&element, bytes, out, first->error) < 0)
            status = -1;
    }
    scope_close(scope);
    return status;
}

struct listing {
    const struct summary *summary;
    struct table *sections, *views;
    size_t bytes, views_left; /* that are still to be shared */
    size_t used;
};

static int write_section(struct listing *listing, const struct summary_part *part, FILE *out)
{
    const struct scope *scope = listing->summary->scope;
    size_t count = analysis_views_within(part->report, scope, PASS_ENTRIES_MAX),
           before = table_rows(listing->views);
    const char *left_out = analysis_views_left(scope->pool, part->report, count);
    for (size_t i = 0; i < count; i++) {
        const struct view *view = part->report->views[i];
        size_t bytes = (listing->bytes - MIN(listing->used, listing->bytes)) / listing->views_left--;
        int written = write_view(scope, view, &bytes, out);
        if (written < 0)
            return -1;
        if (!written)
            continue;
        listing->used += bytes;
        table_text(listing->views, part->report->title);
        table_text(listing->views, view->name);
    }
    if (part->text || left_out || table_rows(listing->views) > before) {
        table_text(listing->sections, part->report->title);
        table_text(listing->sections, part->text);
        table_text(listing->sections, left_out);
    }
    return 0;
}

static struct table *findings_table(const struct summary *summary)
{
    static const struct column columns[] = {{"analysis", UNIT_TEXT}, {"finding", UNIT_TEXT}, {}};
    struct table *table = table_create(summary->pool, "section_findings", columns);
    for (size_t i = 0; i < summary->finding_count; i++) {
        const struct analysis_report *report = analysis_of_finding(summary->pool, &summary->findings[i]);
        if (!report)
            continue;
        table_text(table, report->title);
        table_text(table, summary->findings[i].name);
    }
    return table;
}

int analyses_write(const struct summary *summary, struct table *record, size_t *bytes, FILE *out)
{
    static const struct column sections[] = {
        {"analysis", UNIT_TEXT}, {"text", UNIT_TEXT}, {"left_out", UNIT_TEXT}, {}};
    static const struct column views[] = {{"analysis", UNIT_TEXT}, {"view", UNIT_TEXT}, {}};
    struct listing listing = {summary, table_create(summary->pool, "sections", sections),
                              table_create(summary->pool, "views", views), .bytes = *bytes};
    for (size_t i = 0; i < summary->part_count; i++)
        listing.views_left +=
            analysis_views_within(summary->parts[i].report, summary->scope, PASS_ENTRIES_MAX);
    for (size_t i = 0; i < summary->part_count; i++)
        if (write_section(&listing, &summary->parts[i], out) < 0)
            return -1;
    table_attach(record, listing.sections);
    table_attach(record, listing.views);
    table_attach(record, findings_table(summary));
    *bytes = listing.used;
    return 0;
}
