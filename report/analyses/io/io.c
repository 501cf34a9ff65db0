#include "report/analyses/io/io.h"

#define PATH_WIDTH 32

static const char *slowest_family(struct scope *scope, const struct io_books *books)
{
    for (size_t i = 0; i < books->family_count; i++)
        if (books->families[i].amounts[IO_TIME] > books->totals[IO_TIME] / 2)
            return pool_printf(scope->pool, ", most on %s",
                               io_say_path(scope->pool, books->families[i].path, PATH_WIDTH));
    return "";
}

static int line(const struct summary *summary, const char **text)
{
    struct scope *scope = summary->scope, *calls, *read, *written, *time;
    if (io_metric(scope, "io_calls", &calls) < 0 || io_metric(scope, "io_bytes_read", &read) < 0 ||
        io_metric(scope, "io_bytes_written", &written) < 0 || io_metric(scope, "io_time", &time) < 0)
        return -1;
    if (!calls || !read || !written || !time || calls->total == 0) {
        *text = "no file was used";
        return 0;
    }
    const struct io_books *books =
        scope_pass_is_slow(scope) ? &(const struct io_books){} : io_books_read(scope);
    if (!books)
        return -1;
    *text = pool_printf(scope->pool, "%s read, %s written, %s call%s; %s%s%s", say_bytes(read->total).text,
                        say_bytes(written->total).text, say_count(calls->total).text, plural(calls->total),
                        say_seconds(time->total / (double)scope->rank_count).text,
                        scope->rank_count > 1 ? " a rank" : "", slowest_family(scope, books));
    return 0;
}

int io_title(struct table *table, struct scope *scope, const char *what)
{
    struct scope *time;
    if (io_metric(scope, "io_time", &time) < 0)
        return -1;
    if (time)
        view_title(table, time, what);
    else
        table->title = pool_printf(scope->pool, "%s: no file was used", what);
    return 0;
}

const char *const io_cost_findings[] = {"slow_io", "tiny_reads", "tiny_writes", "metadata_storm"};

double io_stake(const struct summary *summary)
{
    double stake = 0;
    for (size_t i = 0; i < COST_COUNT; i++)
        stake += stake_of(summary, io_cost_findings[i]);
    return stake;
}

static const struct view *const views[] = {&io_view, &io_sites_view, nullptr};

/* Causes come before the symptom. */
static const struct finder_row finders[] = {{"tiny_writes", find_tiny_writes, 0},
                                            {"tiny_reads", find_tiny_reads, 0},
                                            {"metadata_storm", find_metadata_storm, 0},
                                            {"slow_io", find_slow_io, 0},
                                            {}};

const struct analysis_report io_report = {
    .title = "I/O", .analysis = ANALYSIS_IO, .line = line, .views = views, .finders = finders};
