/* The program's named regions in the reports. */
#include "report/analyses/regions/regions.h"

#include <string.h>

#include "report/analysis.h"

#define LINE_WIDTH 84
#define NAME_WIDTH 24
/* The longest rank's time over the mean, from which it is named. */
#define UNEVEN 1.1

static const char *say_region(struct pool *pool, const struct regions *regions,
                              const struct region_totals *row)
{
    const struct region_spread *elapsed = &row->elapsed;
    const char *longest =
        elapsed->max > UNEVEN * elapsed->mean
            ? pool_printf(pool, "; %s in rank %u", say_seconds(elapsed->max).text, elapsed->max_rank)
            : "";
    return pool_printf(pool, "%s %s (%s%s)", text_cut(pool, row->name, NAME_WIDTH),
                       say_seconds(elapsed->mean).text,
                       say_share(share_of(elapsed->sum, regions->measured)).text, longest);
}

static int line(const struct summary *summary, const char **text)
{
    struct pool *pool = summary->pool;
    const struct regions *regions = regions_of(summary->scope);
    if (!regions)
        return -1;
    if (!regions->count || regions->rows[0].elapsed.sum == 0)
        return 0;
    const char *said = say_region(pool, regions, regions->rows);
    size_t count = 1;
    for (; count < regions->count && regions->rows[count].elapsed.sum > 0; count++) {
        const char *longer =
            pool_printf(pool, "%s, %s", said, say_region(pool, regions, &regions->rows[count]));
        if (strlen(longer) > LINE_WIDTH)
            break;
        said = longer;
    }
    *text = count < regions->count
                ? pool_printf(pool, "%s, %s more", said, say_count(regions->count - count).text)
                : said;
    return 0;
}

const struct analysis_report regions_report = {
    .title = "Regions", .line = line, .views = (const struct view *const[]){&regions_view, nullptr}};
