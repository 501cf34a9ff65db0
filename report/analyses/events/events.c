#include "report/analyses/events/events.h"

#include <math.h>

#include "report/analysis.h"

#define LINE_WIDTH 95
#define NAME_WIDTH 30

static const char *say_event(const struct table *table, size_t row, bool with_place)
{
    struct pool *pool = table->pool;
    double time = table_number_at(table, row, "time");
    struct numeral total = isnan(time) ? numeral_for_people(table_number_at(table, row, "count"), UNIT_COUNT)
                                       : say_seconds(time);
    const char *said = pool_printf(pool, "%s %s%s", table_text_at(table, row, "event"),
                                   table_number_at(table, row, "counted_share") < 1 ? "~" : "", total.text);
    const char *place = table_text_at(table, row, "label");
    return place && with_place
               ? pool_printf(pool, "%s, %s in %s", said, say_share(table_number_at(table, row, "share")).text,
                             text_shorten(pool, place, NAME_WIDTH))
               : said;
}

static const char *say_events(const struct table *table, bool with_places)
{
    const char *said = "";
    for (size_t row = 0; row < table_rows(table); row++)
        said = pool_printf(table->pool, "%s%s%s", said, row ? "; " : "", say_event(table, row, with_places));
    return said;
}

static int line(const struct summary *summary, const char **text)
{
    const struct table *table = events_view.build(summary->scope);
    if (!table)
        return -1;
    *text = table_rows(table) ? say_events(table, true) : "nothing could be sampled";
    if (strlen(*text) > LINE_WIDTH)
        *text = text_cut(summary->pool, say_events(table, false), LINE_WIDTH);
    return 0;
}

static const struct view *const views[] = {&events_view, nullptr};

const struct analysis_report events_report = {
    .title = "Events", .analysis = ANALYSIS_EVENTS, .line = line, .views = views};
