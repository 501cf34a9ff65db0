/* The places at which threads waited for locks, longest first. */
#include "report/analyses/openmp/lock_sites.h"
#include "report/analyses/openmp/openmp.h"

#define SCREENFUL 20

static const struct column columns[] = {{"lock", UNIT_TEXT},         {"waits", UNIT_COUNT},
                                        {"wait_time", UNIT_SECONDS}, {"mean_wait", UNIT_SECONDS},
                                        {"share", UNIT_SHARE},       {}};

static const struct field layout[] = {
    {"wait_time", "Waiting", LOOK_PLAIN, 0}, {"share", "%", LOOK_PLAIN, 2},
    {"waits", "Waits", LOOK_PLAIN, 0},       {"mean_wait", "Each", LOOK_PLAIN, 3},
    {"lock", "Lock", LOOK_PLAIN, 1},         {"function", "Function", LOOK_NAME, 0},
    {"file", "Where", LOOK_PLACE, 0},        {}};

static struct table *build(struct scope *scope)
{
    const struct lock_sites *sites = lock_sites_of(scope, work_of_contexts(scope->pool, scope->profile));
    uint32_t metric = metric_named(scope->profile, "lock_wait_time");
    const struct scope *titled = sites && metric != PROFILE_NONE ? scope_in_metric(scope, metric) : scope;
    if (!sites || !titled)
        return nullptr;
    struct table *table = table_create(scope->pool, "locks", nullptr);
    view_add_function_columns(table);
    table_add_columns(table, columns);
    for (const struct lock_site *site = sites->rows; site < sites->rows + sites->count; site++) {
        view_put_function(table, scope->profile, site->place.function, site->place.file, site->place.line);
        table_text(table, site->lock);
        table_number(table, site->waits);
        table_number(table, site->time);
        table_number(table, site->time / site->waits);
        table_number(table, share_of(site->time, sites->time));
    }
    table_sort(table, "wait_time");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    table_note(table, sites->count ? "For whole call paths: --view bottom-up --metric lock_wait_time."
                                   : "No thread was seen to wait for a lock.");
    table->layout = layout;
    view_title(table, titled, "Locks");
    return table;
}

const struct view locks_view = {"locks", TAKES_THREADS, build};
