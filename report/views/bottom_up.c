/* Functions and their callers; and the same beneath the modules that hold the functions. */
#include "report/tree.h"
#include "report/view.h"

static struct table *build_callers(struct scope *scope, const char *name, struct tree_limits screenful,
                                   bool by_module)
{
    static const struct field exclusive[] = {
        {"exclusive", "Self", LOOK_PLAIN, 0}, {"exclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field inclusive[] = {
        {"inclusive", "Total", LOOK_PLAIN, 0}, {"inclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field callers[] = {
        {"function", "  Function, then its callers", LOOK_TREE, 0}, {"file", "Where", LOOK_PLACE, 3}, {}};
    static const struct field modules[] = {
        {"function", "  Module, function, callers", LOOK_TREE, 0}, {"file", "Where", LOOK_PLACE, 3}, {}};
    if (scope->query.function) {
        screenful.depth = SIZE_MAX;
        screenful.threshold /= 10;
    }
    struct tree_limits limits = tree_limits_of(scope, screenful);
    struct tree tree;
    if (tree_bottom_up(scope, &limits, by_module, &tree) < 0)
        return nullptr;
    struct table *table =
        tree_table(scope, &tree, nullptr, (struct tree_style){name, scope->query.inclusive, false});
    view_lay_out(table, scope, scope->query.inclusive ? inclusive : exclusive, view_measure(scope),
                 by_module ? modules : callers);
    view_title(table, scope, by_module ? "Modules" : "Bottom-up");
    return table;
}

static struct table *build_bottom_up(struct scope *scope)
{
    return build_callers(scope, "bottom-up", (struct tree_limits){.roots = 10, .depth = 6, .threshold = 0.01},
                         false);
}

static struct table *build_modules(struct scope *scope)
{
    return build_callers(scope, "modules", (struct tree_limits){.roots = 12, .depth = 4, .threshold = 0.01},
                         true);
}

const struct view bottom_up_view = {"bottom-up", TAKES_ALL | IS_TREE, build_bottom_up};
const struct view modules_view = {"modules", TAKES_ALL | IS_TREE, build_modules};
