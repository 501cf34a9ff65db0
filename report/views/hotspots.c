/* The summary's hotspots, at any length. */
#include "report/hotspots.h"
#include "report/summary/summary.h"
#include "report/view.h"

#define SCREENFUL 20

struct table *hotspots_table(struct scope *scope, const struct hotspots *hotspots, size_t top)
{
    static const struct column columns[] = {{"kind", UNIT_TEXT},
                                            {"called_by", UNIT_TEXT},
                                            {"caller_module", UNIT_TEXT},
                                            {"label", UNIT_TEXT},
                                            {}};
    static const struct field before[] = {
        {"share", "%", LOOK_PLAIN, 0}, {"amount", "Sum", LOOK_PLAIN, 4}, {}};
    static const struct field after[] = {
        {"label", "Hotspot", LOOK_NAME, 0}, {"file", "Where", LOOK_PLACE, 1}, {}};
    struct table *table = table_create(scope->pool, "hotspots", nullptr);
    view_add_function_columns(table);
    table_add_columns(table, columns);
    table_add_column(table, "amount", scope->unit);
    table_add_column(table, "share", UNIT_SHARE);
    view_add_spread_columns(table, scope, "amount");
    for (size_t i = 0; i < hotspots->count && table_rows(table) < top; i++) {
        const struct hotspot *spot = &hotspots->spots[i];
        if (!scope->wanted[spot->function])
            continue;
        struct profile_function function = scope->profile->functions[spot->function];
        function.name = spot->name;
        view_put_function(table, scope->profile, &function, spot->file, spot->line);
        table_text(table, work_name(spot->kind));
        table_text(table, spot->caller);
        table_text(table, spot->caller_module == PROFILE_NONE
                              ? nullptr
                              : scope->profile->modules[spot->caller_module].name);
        table_text(table, hotspot_label(scope->pool, spot, LABEL_WIDTH));
        table_number(table, spot->amount);
        table_number(table, share_of(spot->amount, scope->total));
        view_put_spread(table, scope, spot->spread);
    }
    view_lay_out(table, scope, before, "amount", after);
    return table;
}

static struct table *build(struct scope *scope)
{
    const struct hotspots *hotspots = hotspots_of(scope, false);
    if (!hotspots)
        return nullptr;
    struct table *table = hotspots_table(scope, hotspots, scope_top(scope, SCREENFUL));
    size_t wanted = 0;
    for (size_t i = 0; i < hotspots->count; i++)
        wanted += scope->wanted[hotspots->spots[i].function];
    view_note_hidden(table, wanted - table_rows(table));
    view_title(table, scope, "Hotspots");
    return table;
}

const struct view hotspots_view = {"hotspots", TAKES_ALL, build};
