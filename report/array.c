#include "report/array.h"

#include <math.h>
#include <string.h>

#include "common/process.h"
#include "common/util.h"
#include "database/profile.h"
#include "report/array_memo.h"
#include "report/format.h"
#include "report/order.h"
#include "report/redact.h"

/* An element is an outlier when a figure is this many times the median, or as far below it. */
#define OUTLIER_RATIO 1.5
/* Above any ratio's logarithm. */
#define SCORE_UNREADABLE 2000
#define SCORE_ENDING 1000
/* Fewer elements are read again in a moment. */
#define MEMO_ELEMENTS 64

static const struct column columns[] = {
    {"element", UNIT_TEXT},
    {"outlier", UNIT_TEXT},
    {"ending", UNIT_TEXT},
    {"elapsed", UNIT_SECONDS},
    {"cpu_time", UNIT_SECONDS},
    {"max_rss", UNIT_BYTES},
    {"efficiency", UNIT_SHARE},
    {"ranks", UNIT_COUNT},
    {"program", UNIT_TEXT},
    {"hotspot", UNIT_TEXT},
    {"finding", UNIT_TEXT},
    {"verdict", UNIT_TEXT},
    {},
};

static const struct field layout[] = {
    {"element", "Element", LOOK_NAME, 0},
    {"elapsed", "Elapsed", LOOK_PLAIN, 0},
    {"cpu_time", "CPU", LOOK_PLAIN, 3},
    {"max_rss", "Memory", LOOK_PLAIN, 2},
    {"efficiency", "Efficiency", LOOK_PLAIN, 4},
    {"hotspot", "Hotspot", LOOK_NAME, 1},
    {"finding", "Finding", LOOK_PLAIN, 5},
    {"outlier", "Stands out", LOOK_CODE, 0},
    {},
};

/* Differences below `floor` are jitter, however large their ratio. */
static const struct {
    const char *column, *words;
    double floor;
} compared[] = {
    {"elapsed", "elapsed time", 0.5}, {"cpu_time", "CPU time", 0.2}, {"max_rss", "memory", 16 << 20}};

static const char *kept(struct pool *pool, const char *text)
{
    return pool_printf(pool, "%s", text);
}

/* Returns whether its profile could be read. */
static bool put_element(struct table *table, const struct report_element *element, bool redacted)
{
    struct pool *pool = table->pool;
    struct error error;
    struct profile *profile = profile_open(element->path, &error);
    if (profile && redacted)
        redact(pool, profile);
    struct report *report = profile ? report_create(profile, nullptr, &error) : nullptr;
    struct report_headline headline = {.elapsed = NAN, .cpu_time = NAN, .max_rss = NAN, .efficiency = NAN};
    if (report)
        report_headline(report, &headline);
    table_text(table, element->name);
    table_text(table, !report ? redacted ? "its profile cannot be read" : kept(pool, error.text)
                      : isnan(headline.elapsed) ? "nothing was measured"
                                                : nullptr);
    table_text(table, report ? kept(pool, profile->job.ending) : nullptr);
    table_number(table, headline.elapsed);
    table_number(table, headline.cpu_time);
    table_number(table, headline.max_rss);
    table_number(table, headline.efficiency);
    table_number(table, headline.ranks ? (double)headline.ranks : NAN);
    table_text(table, kept(pool, headline.program));
    table_text(table, kept(pool, headline.hotspot));
    table_text(table, kept(pool, headline.finding));
    table_text(table, kept(pool, headline.verdict));
    bool readable = report;
    report_free(report);
    profile_close(profile);
    return readable;
}

/* Returns for each row its stamp, or nullptr if it is not to be remembered. */
static const char **put_elements(struct table *table, const struct report_array *array,
                                 const struct memo *memo, bool redacted,
                                 void (*progress)(size_t done, size_t total))
{
    const char **stamps = POOL_NEW(table->pool, const char *, array->count);
    for (size_t i = 0; i < array->count; i++) {
        if (progress)
            progress(i, array->count);
        size_t row = table_rows(table);
        const char *stamp = memo_stamp(table->pool, &array->elements[i]);
        /* The memo's rows are not redacted. */
        if ((!redacted && memo_recall(memo, stamp, table)) ||
            (process_now() < array->deadline && put_element(table, &array->elements[i], redacted)))
            stamps[row] = stamp;
    }
    size_t unread = array->count - table_rows(table);
    if (unread)
        table_note(table, "There was no time to read %s more; 'rankprof report' on this folder shows all.",
                   say_count(unread).text);
    return stamps;
}

/* Keeps the gravest reason of each row. */
static void flag(struct table *table, double *scores, size_t row, double score, const char *reason)
{
    if (score <= scores[row])
        return;
    scores[row] = score;
    table_row(table, row)[table_find(table, "outlier")].text = reason;
}

static void flag_figures(struct table *table, double *scores, size_t which)
{
    size_t rows = table_rows(table);
    double *values = POOL_NEW(table->pool, double, rows);
    for (size_t row = 0; row < rows; row++)
        values[row] = table_number_at(table, row, compared[which].column);
    double typical = median(values, rows);
    enum unit unit = table->columns[table_find(table, compared[which].column)].unit;
    for (size_t row = 0; row < rows && typical > 0; row++) {
        double ratio = values[row] / typical, score = fabs(log(fmax(ratio, 1e-6)));
        /* Of two that are as far off, the costlier is first. */
        if (score >= log(OUTLIER_RATIO) && fabs(values[row] - typical) >= compared[which].floor)
            flag(table, scores, row, ratio > 1 ? 2 * score : score,
                 pool_printf(table->pool, "%s %s x the median", compared[which].words,
                             numeral_for_people(ratio, UNIT_NUMBER).text));
    }
    if (!isnan(typical))
        table->title = pool_printf(table->pool, "%s%s %s %s", table->title, which ? "," : "; median",
                                   compared[which].words, numeral_for_people(typical, unit).text);
}

static void flag_endings(struct table *table, double *scores)
{
    for (size_t row = 0; row < table_rows(table); row++) {
        const char *ending = table_text_at(table, row, "ending"),
                   *fault = table_text_at(table, row, "outlier");
        if (fault)
            flag(table, scores, row, SCORE_UNREADABLE, fault);
        else if (ending && strcmp(ending, "completed") != 0)
            flag(table, scores, row, SCORE_ENDING, ending);
    }
}

static struct table *put_outliers_first(struct table *table)
{
    struct pool *pool = table->pool;
    size_t count = table_rows(table);
    table->title = "";
    double *scores = POOL_NEW(pool, double, count);
    flag_endings(table, scores);
    for (size_t i = 0; i < ARRAY_SIZE(compared); i++)
        flag_figures(table, scores, i);
    size_t outliers = 0;
    for (size_t i = 0; i < count; i++)
        outliers += scores[i] > 0;
    table_sort_by(table, scores);
    table->title = pool_printf(pool, "Job array: %s element%s, %s outlier%s%s", say_count(count).text,
                               plural(count), say_count(outliers).text, plural(outliers), table->title);
    table->layout = layout;
    return table;
}

struct table *array_table(struct pool *pool, const struct report_array *array, bool redacted,
                          void (*progress)(size_t done, size_t total))
{
    struct table *table = table_create(pool, "elements", columns);
    struct memo memo = memo_open(pool, array);
    put_elements(table, array, &memo, redacted, progress);
    memo_close(&memo);
    return put_outliers_first(table);
}

int report_write_array(const struct report_array *array, FILE *out, struct error *error)
{
    if (!array->count)
        return error_set(error, "no element of the array has a profile");
    struct pool *pool = pool_create();
    struct table *table = table_create(pool, "elements", columns);
    struct memo memo = memo_open(pool, array);
    const char **stamps = put_elements(table, array, &memo, false, nullptr);
    int status = array->count >= MEMO_ELEMENTS ? memo_save(&memo, table, stamps, error) : 0;
    memo_close(&memo);
    if (status == 0)
        status = text_format.write(put_outliers_first(table), &(struct page){out, FILE_WIDTH, false}, error);
    pool_free(pool);
    return status;
}
