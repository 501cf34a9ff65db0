/* The io-sites view: a row for each line of the program that does I/O. */
#include "report/analyses/io/io.h"
#include "report/analyses/io/sites.h"

#define SCREENFUL 20

static void put_site(struct table *table, const struct scope *scope, const struct io_books *books,
                     const struct io_site *site)
{
    view_put_function(table, scope->profile, &scope->profile->functions[site->caller], site->spot.file,
                      site->spot.line);
    table_text(table, site->spot.name);
    table_text(table, hotspot_label(scope->pool, &site->spot, LABEL_WIDTH));
    table_number(table, site->bytes_read);
    table_number(table, site->bytes_written);
    table_number(table, site->calls);
    for (size_t i = 0; i < COST_COUNT; i++)
        table_number(table, site->times[i]);
    uint32_t family = site->family[COST_ALL];
    table_text(table, family == PROFILE_NONE ? nullptr : books->families[family].path);
}

static struct table *build(struct scope *scope)
{
    static const struct column columns[] = {{"call", UNIT_TEXT},
                                            {"label", UNIT_TEXT},
                                            {"bytes_read", UNIT_BYTES},
                                            {"bytes_written", UNIT_BYTES},
                                            {"calls", UNIT_COUNT},
                                            {"time", UNIT_SECONDS},
                                            {"tiny_read_time", UNIT_SECONDS},
                                            {"tiny_write_time", UNIT_SECONDS},
                                            {"metadata_time", UNIT_SECONDS},
                                            {"path", UNIT_TEXT},
                                            {}};
    static const struct field layout[] = {{"time", "Time", LOOK_PLAIN, 0},
                                          {"bytes_read", "Read", LOOK_PLAIN, 0},
                                          {"bytes_written", "Written", LOOK_PLAIN, 0},
                                          {"calls", "Calls", LOOK_PLAIN, 0},
                                          {"label", "Call", LOOK_NAME, 0},
                                          {"file", "Where", LOOK_PLACE, 1},
                                          {"path", "Mostly on", LOOK_NAME, 2},
                                          {}};
    const struct io_books *books = io_books_read(scope);
    const struct io_sites *sites = books ? io_sites_of(scope, books) : nullptr;
    struct table *table = table_create(scope->pool, "io-sites", nullptr);
    if (!sites || io_title(table, scope, "I/O calls") < 0)
        return nullptr;
    view_add_function_columns(table);
    table_add_columns(table, columns);
    for (size_t i = 0; i < sites->count; i++)
        put_site(table, scope, books, &sites->sites[i]);
    table_sort(table, "time");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    table->layout = layout;
    return table;
}

const struct view io_sites_view = {"io-sites", TAKES_CODE | TAKES_THREADS, build};
