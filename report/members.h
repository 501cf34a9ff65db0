/* What the ranks, nodes and threads views share: each member's part of what the filters let through. */
#pragma once

#include "report/scope.h"

struct amounts {
    double exclusive, inclusive; /* scaled */
};

/* Whether the query asks for anything that a rank's own totals do not hold. */
bool members_are_filtered(const struct scope *scope);

/* Calls `visit` for each selected rank, or each of its selected threads, in any order. `index` is the rank's
 * place in scope.ranks. */
typedef void member_visitor(void *argument, size_t index, uint32_t thread, struct amounts amounts);
int members_visit(struct scope *scope, bool threads, member_visitor *visit, void *argument);

/* One for each of scope.ranks; all zero unless the members are filtered. nullptr on failure. */
struct amounts *members_of_ranks(struct scope *scope);

/* exclusive and inclusive, where the members are filtered */
void members_add_columns(struct table *table, const struct scope *scope);
void members_put(struct table *table, const struct scope *scope, struct amounts amounts);

/* Titles the table. When only some rows are to be shown, they are those highest in the filtered amount or
 * else in `column`, and otherwise all stay in order. */
void members_finish(struct table *table, const struct scope *scope, const char *title, const char *column);
