/* Source lines, hottest first. */
#include <string.h>

#include "report/lines.h"
#include "report/order.h"
#include "report/view.h"

#define SCREENFUL 20

static struct table *build(struct scope *scope)
{
    static const struct field exclusive[] = {
        {"exclusive", "Self", LOOK_PLAIN, 0}, {"exclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field inclusive[] = {
        {"inclusive", "Total", LOOK_PLAIN, 0}, {"inclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field after[] = {{"file", "Where", LOOK_PLACE, 0},
                                         {"function", "Function", LOOK_NAME, 0},
                                         {"source", "Source", LOOK_CODE, 1},
                                         {}};
    const struct profile *profile = scope->profile;
    struct lines lines;
    if (lines_of(scope, &lines) < 0)
        return nullptr;
    double *weights = POOL_NEW(scope->pool, double, lines.count);
    size_t count = scope->query.for_people ? 0 : lines.count;
    for (size_t i = 0; i < lines.count; i++) {
        weights[i] = view_measured(scope, lines.lines[i].tally)->sum;
        count += scope->query.for_people && weights[i] > 0;
    }
    const uint32_t *order = order_by_weight(scope->pool, weights, lines.count);

    struct table *table = table_create(scope->pool, "lines", nullptr);
    view_add_function_columns(table);
    view_add_tally_columns(table, scope);
    table_add_column(table, "source", UNIT_TEXT);
    for (size_t i = 0; i < count && i < scope_top(scope, SCREENFUL); i++) {
        const struct line *line = &lines.lines[order[i]];
        const char *text = source_text(scope->pool, profile, line->file, line->line);
        view_put_function(table, profile, &profile->functions[line->function], line->file, line->line);
        view_put_tally(table, scope, line->tally);
        table_text(table, text ? text + strspn(text, " ") : nullptr);
    }
    view_note_hidden(table, count - table_rows(table));
    view_lay_out(table, scope, scope->query.inclusive ? inclusive : exclusive, view_measure(scope), after);
    view_title(table, scope, "Lines");
    return table;
}

const struct view lines_view = {"lines", TAKES_ALL, build};
