/* The callgrind format, for KCachegrind and callgrind_annotate: each function's lines and the calls made on
 * them. Samples do not count calls, so each caller's line is said to make one. As callgrind does, it names a
 * function "f'2" where it is called under itself, which keeps recursion from being counted twice in f. */
#include <inttypes.h>
#include <string.h>

#include "database/rollup.h"
#include "report/export/export.h"
#include "report/keys.h"
#include "report/order.h"
#include "report/work.h"

/* A routine is a function's row, times two, plus one where it is called under itself. */
enum cost_key { COST_ROUTINE, COST_SITE, COST_CALLEE };

struct costs {
    struct keys keys; /* by cost_key; the callee is PROFILE_NONE in a line's own cost */
    double *amounts;
    size_t count;
};

struct callgrind {
    struct scope *scope;
    FILE *out;
    struct keys modules, files, routines; /* that have been given their numbers */
};

static void add_cost(struct costs *costs, uint32_t routine, uint32_t site, uint32_t callee, double amount)
{
    uint32_t number = keys_number(&costs->keys, (struct key){.numbers = {routine, site, callee}});
    if (number == costs->count)
        *POOL_APPEND(costs->keys.pool, costs->amounts, costs->count) = 0;
    costs->amounts[number] += amount;
}

static uint32_t *routines_of_contexts(const struct scope *scope)
{
    const struct profile *profile = scope->profile;
    uint32_t *routine = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    struct grouping by_function = grouping_of_contexts(profile, true);
    struct rollup *rollup = rollup_new(&by_function);
    for (size_t i = 0; i < profile->context_count; i++)
        routine[i] = 2 * profile->contexts[i].function + !rollup->outermost[i];
    rollup_free(rollup);
    grouping_free(&by_function);
    return routine;
}

static struct costs collect_costs(const struct scope *scope)
{
    const struct profile *profile = scope->profile;
    const uint32_t *routine = routines_of_contexts(scope);
    struct costs costs = {.keys.pool = scope->pool};
    for (size_t i = 0; i < profile->point_count; i++)
        if (scope->of_point[i] > 0)
            add_cost(&costs, routine[profile->points[i].context],
                     (uint32_t)(site_of(profile, i) - profile->sites), PROFILE_NONE, scope->of_point[i]);
    for (size_t i = 0; i < profile->context_count; i++) {
        const struct profile_context *context = &profile->contexts[i];
        if (scope->inclusive[i] > 0 && context->parent != PROFILE_NONE)
            add_cost(&costs, routine[context->parent], context->call_site, routine[i], scope->inclusive[i]);
    }
    return costs;
}

/* "fl=(3) solve.c" the first time, and "fl=(3)" from then on. So no name can be mistaken for a number. */
static void write_name(struct callgrind *callgrind, const char *field, struct keys *known, struct key key,
                       const char *suffix)
{
    size_t count = known->count;
    uint32_t number = keys_number(known, key);
    fprintf(callgrind->out, "%s=(%u)", field, number + 1);
    if (number == count)
        fprintf(callgrind->out, " %s%s", *key.text ? text_clean(known->pool, key.text) : "???", suffix);
    fputc('\n', callgrind->out);
}

static void write_file(struct callgrind *callgrind, const char *field, const char *file)
{
    write_name(callgrind, field, &callgrind->files, (struct key){.text = file}, "");
}

static void write_routine(struct callgrind *callgrind, uint32_t routine, bool is_callee)
{
    const struct profile *profile = callgrind->scope->profile;
    const struct profile_function *function = &profile->functions[routine / 2];
    const char *module = function->module == PROFILE_NONE ? "" : profile->modules[function->module].path;
    write_name(callgrind, is_callee ? "cob" : "ob", &callgrind->modules, (struct key){.text = module}, "");
    write_file(callgrind, is_callee ? "cfi" : "fl", function->file);
    write_name(callgrind, is_callee ? "cfn" : "fn", &callgrind->routines,
               (struct key){function->name, {routine}}, routine % 2 ? "'2" : "");
}

static void write_cost(struct callgrind *callgrind, const uint32_t key[], uint64_t amount)
{
    const struct profile *profile = callgrind->scope->profile;
    const struct profile_function *function = &profile->functions[key[COST_ROUTINE] / 2];
    const struct profile_site *site =
        key[COST_SITE] == PROFILE_NONE ? nullptr : &profile->sites[key[COST_SITE]];
    /* Readers would make two functions of one that has lines in two files, so such lines lose their number.
     */
    uint32_t line = site && !strcmp(site->file, function->file) ? site->line : 0;
    if (key[COST_CALLEE] != PROFILE_NONE) {
        write_routine(callgrind, key[COST_CALLEE], true);
        fprintf(callgrind->out, "calls=1 %u\n", profile->functions[key[COST_CALLEE] / 2].line);
    }
    fprintf(callgrind->out, "%u %" PRIu64 "\n", line, amount);
}

static int write_callgrind(struct scope *scope, FILE *out)
{
    struct pool *pool = scope->pool;
    struct export_unit unit = export_unit_of(scope);
    fprintf(
        out,
        "# callgrind format\nversion: 1\ncreator: %s\ncmd: %s\npositions: line\nevent: %s : %s\nevents: %s\n"
        "summary: %" PRIu64 "\n",
        PACKAGE_STRING, text_clean(pool, scope->step->program), unit.name,
        text_clean(pool, scope_metric_title(scope)), unit.name, export_amount(unit, scope->total));

    struct costs costs = collect_costs(scope);
    double *by_routine = POOL_NEW(pool, double, costs.count);
    for (size_t i = 0; i < costs.count; i++)
        by_routine[i] = costs.keys.keys[i].numbers[COST_ROUTINE];
    const uint32_t *order = order_by_weight(pool, by_routine, costs.count);
    struct callgrind callgrind = {scope, out, {.pool = pool}, {.pool = pool}, {.pool = pool}};
    for (size_t i = 0; i < costs.count; i++) {
        const uint32_t *key = costs.keys.keys[order[i]].numbers;
        if (!i || by_routine[order[i]] != by_routine[order[i - 1]]) {
            fputc('\n', out);
            write_routine(&callgrind, key[COST_ROUTINE], false);
        }
        write_cost(&callgrind, key, export_amount(unit, costs.amounts[order[i]]));
    }
    return 0;
}

const struct exporter callgrind_exporter = {"callgrind", false, write_callgrind};
