/* The source around the hottest lines, annotated; the hottest file comes first. */
#include <math.h>

#include "report/keys.h"
#include "report/lines.h"
#include "report/metric.h"
#include "report/order.h"
#include "report/view.h"

#define SCREENFUL 10
#define CONTEXT_LINES 3

struct listing {
    struct scope *scope;
    struct lines lines;
    struct keys places; /* (file, line); those of `lines` come first, in order */
    struct keys files;  /* hottest first */
    struct key *rows;   /* the file's number and the line, in any order and with repeats */
    size_t row_count;
};

static void show_around(struct listing *listing, const struct line *hot)
{
    uint32_t file = keys_number(&listing->files, (struct key){.text = hot->file});
    uint32_t first = hot->line > CONTEXT_LINES ? hot->line - CONTEXT_LINES : 1;
    for (uint32_t line = first; line - first <= hot->line - first + CONTEXT_LINES; line++)
        if (line == hot->line || source_find(listing->scope->profile, hot->file, line))
            *POOL_APPEND(listing->scope->pool, listing->rows, listing->row_count) =
                (struct key){hot->file, {file, line}};
}

/* Returns how many of the hot lines have no text. People are shown lines that have some, if there are any. */
static size_t choose_rows(struct listing *listing)
{
    struct scope *scope = listing->scope;
    const struct lines *lines = &listing->lines;
    double *weights = POOL_NEW(scope->pool, double, lines->count);
    bool any_text = false, of_calls = metric_is_of_calls(scope);
    for (size_t i = 0; i < lines->count; i++) {
        const struct line *line = &lines->lines[i];
        keys_number(&listing->places,
                    (struct key){line->file, {line->line, line->line ? 0 : line->function}});
        weights[i] = of_calls ? line->tally->inclusive.sum : view_measured(scope, line->tally)->sum;
        any_text |= source_find(scope->profile, line->file, line->line) != nullptr;
    }
    const uint32_t *order = order_by_weight(scope->pool, weights, lines->count);
    size_t left = scope_top(scope, SCREENFUL), textless = 0;
    bool brief = scope->query.for_people && left != SIZE_MAX;
    for (size_t i = 0; i < lines->count && left; i++) {
        const struct line *line = &lines->lines[order[i]];
        bool has_text = source_find(scope->profile, line->file, line->line);
        if (!line->line || (brief && (weights[order[i]] == 0 || (any_text && !has_text))))
            continue;
        textless += !has_text;
        show_around(listing, line);
        left--;
    }
    return textless;
}

static void put_row(struct table *table, struct listing *listing, const char *file, uint32_t number)
{
    struct scope *scope = listing->scope;
    uint32_t place = keys_number(&listing->places, (struct key){file, {number}});
    const struct line *line = place < listing->lines.count ? &listing->lines.lines[place] : nullptr;
    table_text(table, file);
    table_number(table, number);
    table_text(table, source_text(scope->pool, scope->profile, file, number));
    table_text(table, line ? scope->profile->functions[line->function].name : nullptr);
    if (line)
        view_put_tally(table, scope, line->tally);
    while (table->cell_count % table->column_count)
        table_number(table, NAN);
}

static struct table *build(struct scope *scope)
{
    static const struct column columns[] = {
        {"file", UNIT_TEXT}, {"line", UNIT_INDEX}, {"source", UNIT_TEXT}, {"function", UNIT_TEXT}, {}};
    static const struct field layout[] = {{"exclusive", "Self", LOOK_PLAIN, 0},
                                          {"exclusive_share", "%", LOOK_PLAIN, 0},
                                          {"inclusive_share", "Total %", LOOK_PLAIN, 0},
                                          {"line", "Line", LOOK_PLAIN, 0},
                                          {"source", "Source", LOOK_CODE, 0},
                                          {}};
    struct listing listing = {.scope = scope, .places.pool = scope->pool, .files.pool = scope->pool};
    if (lines_of(scope, &listing.lines) < 0)
        return nullptr;
    size_t textless = choose_rows(&listing);
    double *weights = POOL_NEW(scope->pool, double, listing.row_count);
    for (size_t i = 0; i < listing.row_count; i++)
        weights[i] = -(ldexp(listing.rows[i].numbers[0], 32) + listing.rows[i].numbers[1]);
    const uint32_t *order = order_by_weight(scope->pool, weights, listing.row_count);

    struct table *table = table_create(scope->pool, "source", columns);
    view_add_tally_columns(table, scope);
    for (size_t i = 0; i < listing.row_count; i++)
        if (!i || weights[order[i]] != weights[order[i - 1]])
            put_row(table, &listing, listing.rows[order[i]].text, listing.rows[order[i]].numbers[1]);
    if (!listing.row_count)
        table_note(table, "This code has no line numbers. Build it with -g, or give its debug files to "
                          "'rankprof resolve --search-dir DIR'.");
    else if (textless)
        table_note(table,
                   "The profile holds no text for %s of these lines; 'rankprof resolve --source-dir DIR' "
                   "adds that of hot ones.",
                   say_count(textless).text);
    table->layout = layout;
    table->group = "file";
    view_title(table, scope, "Source");
    return table;
}

const struct view source_view = {"source", TAKES_ALL, build};
