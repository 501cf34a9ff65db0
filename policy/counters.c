#include "policy/counters.h"

#include <string.h>
#include <strings.h>

#include "common/event_plan.h"
#include "common/formula.h"
#include "common/nearest.h"
#include "policy/conf.h"
#include "policy/counters_syntax.h"

#define INCLUDE_DEPTH_MAX 8
#define INCLUDES_MAX 256

struct expansion {
    cfg_t *site, *shipped;
    unsigned includes;
    cfg_t *metrics[PLAN_METRICS_MAX];
    const char *events[PLAN_EVENTS_MAX];
    size_t metric_count, event_count;
    struct error *error;
};

static cfg_t *parse_shipped(struct error *error)
{
    char text[] = {
#embed "../etc/counters.conf"
        , '\0'};
    cfg_opt_t keys[] = {counters_section(), CFG_END()};
    return conf_parse(keys, text, "counters.conf", error);
}

static unsigned count_sets(cfg_t *file)
{
    return file ? cfg_size(file, "counters") : 0;
}

static cfg_t *look_up(cfg_t *file, const char *name)
{
    for (unsigned i = 0; i < count_sets(file); i++)
        if (strcasecmp(cfg_title(cfg_getnsec(file, "counters", i)), name) == 0)
            return cfg_getnsec(file, "counters", i);
    return nullptr;
}

static int refuse_unknown(const struct expansion *expansion, const char *name)
{
    struct nearest nearest = {.typed = name};
    char all[512] = "";
    cfg_t *files[] = {expansion->shipped, expansion->site};
    for (size_t file = 0; file < 2; file++)
        for (unsigned i = 0; i < count_sets(files[file]); i++) {
            const char *title = cfg_title(cfg_getnsec(files[file], "counters", i));
            nearest_consider(&nearest, title);
            size_t length = strlen(all);
            if (!file || !look_up(expansion->shipped, title))
                snprintf(all + length, sizeof all - length, "%s%s", length ? ", " : "", title);
        }
    if (nearest.name)
        return error_set(expansion->error, "unknown counter set '%.80s'; did you mean '%s'?", name,
                         nearest.name);
    return error_set(expansion->error, "unknown counter set '%.80s'; the sets are %s", name, all);
}

static int add_event(struct expansion *expansion, const char *name)
{
    for (size_t i = 0; i < expansion->event_count; i++)
        if (strcasecmp(expansion->events[i], name) == 0)
            return 0;
    if (expansion->event_count == PLAN_EVENTS_MAX)
        return error_set(expansion->error, "at most %d events can be counted", PLAN_EVENTS_MAX);
    expansion->events[expansion->event_count++] = name;
    return 0;
}

/* One that is defined again keeps its place, before those that use it. */
static int add_metric(struct expansion *expansion, cfg_t *metric)
{
    size_t place = 0;
    while (place < expansion->metric_count &&
           strcmp(cfg_title(expansion->metrics[place]), cfg_title(metric)) != 0)
        place++;
    if (place == PLAN_METRICS_MAX)
        return error_set(expansion->error, "counter sets can have at most %d metrics", PLAN_METRICS_MAX);
    expansion->metrics[place] = metric;
    expansion->metric_count += place == expansion->metric_count;
    return 0;
}

/* A site's set that includes its own name extends the shipped one. */
static int add_set(struct expansion *expansion, const char *name, const cfg_t *includer, int depth)
{
    cfg_t *set = look_up(expansion->site, name);
    if ((!set || set == includer) && !(set = look_up(expansion->shipped, name) ?: set))
        return refuse_unknown(expansion, name);
    if (depth > INCLUDE_DEPTH_MAX || ++expansion->includes > INCLUDES_MAX)
        return error_set(expansion->error, "counter sets include each other in a circle, or too often");
    for (unsigned i = 0; i < cfg_size(set, "include"); i++)
        if (add_set(expansion, cfg_getnstr(set, "include", i), set, depth + 1))
            return -1;
    for (unsigned i = 0; i < cfg_size(set, "events"); i++)
        if (add_event(expansion, cfg_getnstr(set, "events", i)))
            return -1;
    for (unsigned i = 0; i < cfg_size(set, "metric"); i++)
        if (add_metric(expansion, cfg_getnsec(set, "metric", i)))
            return -1;
    return 0;
}

static bool append(char text[SPEC_COUNTED_SIZE], const char *before, const char *word)
{
    size_t length = strlen(text), room = SPEC_COUNTED_SIZE - length;
    return (size_t)snprintf(text + length, room, "%s%s", before, word) < room;
}

static int write_out(const struct expansion *expansion, char text[SPEC_COUNTED_SIZE])
{
    bool fits = true;
    *text = '\0';
    for (size_t i = 0; i < expansion->metric_count; i++) {
        cfg_t *metric = expansion->metrics[i];
        fits &= append(text, "", cfg_title(metric)) &&
                append(text, "|", formula_unit_names[cfg_getint(metric, "unit")]);
        for (unsigned k = 0; k < cfg_size(metric, "formula"); k++)
            fits &= append(text, "|", cfg_getnstr(metric, "formula", k));
        fits &= append(text, "", ";");
    }
    for (size_t i = 0; i < expansion->event_count; i++)
        fits &= append(text, expansion->events[i], ";");
    return fits ? 0
                : error_set(expansion->error, "the sets' events and formulas have over %d characters",
                            SPEC_COUNTED_SIZE - 1);
}

static int expand(cfg_t *site, cfg_t *shipped, const char *sets, char text[SPEC_COUNTED_SIZE],
                  struct error *error)
{
    struct expansion expansion = {.site = site, .shipped = shipped, .error = error};
    char names[SPEC_SETS_SIZE], *rest = names;
    snprintf(names, sizeof names, "%s", sets);
    for (const char *name; (name = strsep(&rest, ","));)
        if (event_name_is_evident(name) && !look_up(site, name) ? add_event(&expansion, name)
                                                                : add_set(&expansion, name, nullptr, 0))
            return -1;
    return write_out(&expansion, text);
}

int counters_expand(cfg_t *site, struct spec *spec, struct error *error)
{
    if (!spec->counter_sets[0])
        return 0;
    cfg_t *shipped = parse_shipped(error);
    if (!shipped)
        return -1;
    int status = expand(site, shipped, spec->counter_sets, spec->counted, error);
    cfg_free(shipped);
    return status;
}

int counters_check(cfg_t *site, const char *path, struct error *error)
{
    if (!count_sets(site))
        return 0;
    cfg_t *shipped = parse_shipped(error);
    if (!shipped)
        return -1;
    int status = 0;
    for (unsigned i = 0; !status && i < count_sets(site); i++) {
        cfg_t *set = cfg_getnsec(site, "counters", i);
        char text[SPEC_COUNTED_SIZE];
        if (expand(site, shipped, cfg_title(set), text, error))
            status = error_prefix(error, "%s:%d: counters '%s'", path, set->line, cfg_title(set));
    }
    cfg_free(shipped);
    return status;
}
