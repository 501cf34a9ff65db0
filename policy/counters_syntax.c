#include "policy/counters_syntax.h"

#include <string.h>

#include "common/formula.h"
#include "common/spec.h"
#include "common/util.h"

#define TITLED (CFGF_MULTI | CFGF_TITLE | CFGF_NO_TITLE_DUPES)
#define METRIC_NAME_MAX 40

/* libconfuse copies what a callback gives it. Brackets are needless here, but a profile's habit. */
static int value_event(cfg_t *section, cfg_opt_t *, const char *text, void *result)
{
    static char name[EVENT_NAME_SIZE + 1];
    int length = (int)strlen(text), brackets = text[0] == '[' && text[length - 1] == ']';
    snprintf(name, sizeof name, "%.*s", length - 2 * brackets, text + brackets);
    *(const char **)result = name;
    struct error error;
    if (!event_check_name(name, &error))
        return 0;
    cfg_error(section, "event '%.80s': %s", text, error.text);
    return -1;
}

/* Runs of spaces, as in a continued line, become one. */
static int value_formula(cfg_t *section, cfg_opt_t *, const char *text, void *result)
{
    static char formula[FORMULA_LENGTH_MAX + 2];
    size_t length = 0;
    for (const char *at = text + strspn(text, " \t"); *at && length <= FORMULA_LENGTH_MAX; at++)
        if (!strchr(" \t", *at))
            formula[length++] = *at;
        else if (!strchr(" \t", at[1]))
            formula[length++] = ' ';
    formula[length] = '\0';
    *(const char **)result = formula;
    struct error error;
    if (!formula_evaluate(formula, nullptr, nullptr, &(double){}, &error))
        return 0;
    cfg_error(section, "formula '%.80s': %s", formula, error.text);
    return -1;
}

static int value_unit(cfg_t *section, cfg_opt_t *, const char *text, void *result)
{
#define LISTED(constant, name) " " name
    if ((*(long *)result = formula_unit_named(text)) != FORMULA_UNIT_COUNT)
        return 0;
    cfg_error(section, "unit is '%.80s', but must be one of:" FORMULA_UNITS(LISTED), text);
    return -1;
}

/* A metric is a column of the views, beside these. */
static bool is_metric_name(const char *name)
{
    static const char *const taken[] = {FORMULA_CPU_TIME, FORMULA_ELAPSED, "rank",
                                        "thread",         "host",          "counted_share"};
    for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
        if (strcmp(name, taken[i]) == 0)
            return false;
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return !name[length] && length <= METRIC_NAME_MAX && name[0] >= 'a';
}

static int check_metric(cfg_t *set, cfg_opt_t *key)
{
    cfg_t *metric = cfg_opt_getnsec(key, cfg_opt_size(key) - 1);
    if (!is_metric_name(cfg_title(metric)))
        cfg_error(set,
                  "a metric cannot be named '%.80s': a name is up to %d small letters, digits or '_', begins "
                  "with a letter, and is no column that the views have already",
                  cfg_title(metric), METRIC_NAME_MAX);
    else if (!cfg_size(metric, "formula"))
        cfg_error(set, "metric '%s' lacks formula = \"...\"", cfg_title(metric));
    else
        return 0;
    return -1;
}

static int check_set(cfg_t *file, cfg_opt_t *key)
{
    struct error error;
    if (!spec_check_set_name(cfg_title(cfg_opt_getnsec(key, cfg_opt_size(key) - 1)), &error))
        return 0;
    cfg_error(file, "%s", error.text);
    return -1;
}

cfg_opt_t counters_section(void)
{
    static cfg_opt_t metric[] = {
        CFG_STR_LIST_CB("formula", nullptr, CFGF_NODEFAULT, value_formula),
        CFG_INT_CB("unit", FORMULA_NUMBER, CFGF_NONE, value_unit),
        CFG_END(),
    };
    static cfg_opt_t set[] = {
        CFG_SEC("metric", metric, TITLED),
        CFG_STR_LIST("include", nullptr, CFGF_NODEFAULT),
        CFG_STR_LIST_CB("events", nullptr, CFGF_NODEFAULT, value_event),
        CFG_END(),
    };
    set[0].validcb = check_metric;
    cfg_opt_t section = CFG_SEC("counters", set, TITLED);
    section.validcb = check_set;
    return section;
}
