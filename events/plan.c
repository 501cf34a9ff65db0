#include "events/plan.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/event_plan.h"
#include "common/formula.h"
#include "events/omissions.h"
#include "events/start.h"

struct planner {
    FILE *out;
    enum event_use use;
    struct event_code sources[PLAN_SOURCES_MAX];
    char events[PLAN_EVENTS_MAX][EVENT_NAME_SIZE];
    size_t source_count, event_count;
    struct metric {
        const char *name;
        bool is_planned;
        struct omission lacking; /* otherwise */
    } metrics[PLAN_METRICS_MAX];
    size_t metric_count;
    struct omissions omissions;
};

static bool is_same(const struct event_code *a, const struct event_code *b)
{
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->bp_type == b->bp_type && a->flags == b->flags;
}

/* Counted events share what they have in common, since counters are few. */
static size_t source_of(const struct planner *planner, const struct event_code *code)
{
    size_t place = planner->use == EVENT_COUNTED ? 0 : planner->source_count;
    while (place < planner->source_count && !is_same(&planner->sources[place], code))
        place++;
    return place;
}

static size_t add_source(struct planner *planner, const struct event_code *code)
{
    size_t place = source_of(planner, code);
    if (place == planner->source_count) {
        planner->sources[planner->source_count++] = *code;
        fprintf(planner->out, "S%" PRIu32 "|%" PRIu64 "|%" PRIu64 "|%" PRIu64 "|%" PRIu32 "|%" PRIu32 ";",
                code->type, code->config, code->config1, code->config2, code->bp_type, code->flags);
    }
    return place;
}

static bool has_event(const struct planner *planner, const char *name)
{
    for (size_t i = 0; i < planner->event_count; i++)
        if (strcasecmp(planner->events[i], name) == 0)
            return true;
    return false;
}

/* Describes why not in `lacking`. */
static bool starts(const struct planner *planner, const char *name, struct event *event,
                   struct omission *lacking)
{
    snprintf(lacking->event, sizeof lacking->event, "%s", name);
    lacking->is_known = event_find(name, event, &lacking->why) == 0;
    if (!lacking->is_known || event_try(event, planner->use, &lacking->why) < 0)
        return false;
    size_t sources = planner->source_count;
    for (size_t i = 0; i < event->term_count; i++)
        sources += source_of(planner, &event->terms[i].code) == planner->source_count;
    if (planner->event_count < PLAN_EVENTS_MAX && sources <= PLAN_SOURCES_MAX)
        return true;
    error_set(&lacking->why, "the profile asks for more than %d of the kernel's events", PLAN_SOURCES_MAX);
    return false;
}

static void add_event(struct planner *planner, const struct event_request *request)
{
    struct event event;
    struct omission lacking;
    if (has_event(planner, request->name))
        return;
    if (!starts(planner, request->name, &event, &lacking)) {
        omissions_add(&planner->omissions, &lacking, nullptr);
        return;
    }
    memcpy(planner->events[planner->event_count++], request->name, EVENT_NAME_SIZE);
    fprintf(planner->out, "E%s|%" PRIu64 "|%d;", request->name, request->period, request->by_frequency);
    for (size_t i = 0; i < event.term_count; i++) {
        size_t source = add_source(planner, &event.terms[i].code);
        fprintf(planner->out, "T%zu|%d;", source, event.terms[i].weight);
    }
}

void plan_sampling(const struct event_list *list, uint32_t max_rate, FILE *out)
{
    static struct planner planner;
    planner = (struct planner){.out = out, .use = EVENT_SAMPLED};
    fprintf(out, "P%" PRIu64 "|%" PRIu32 ";", event_processor(), max_rate);
    for (unsigned i = 0; i < list->count; i++)
        add_event(&planner, &list->events[i]);
    omissions_print(&planner.omissions, NOTE_UNSAMPLED, out);
}

static const struct metric *metric_named(const struct planner *planner, const char *name)
{
    for (size_t i = 0; i < planner->metric_count; i++)
        if (strcmp(planner->metrics[i].name, name) == 0)
            return &planner->metrics[i];
    return nullptr;
}

struct trial {
    const struct planner *planner;
    bool failed;
    struct omission lacking; /* the first */
};

static double try_operand(void *context, const char *name)
{
    struct trial *trial = context;
    const struct metric *metric = metric_named(trial->planner, name);
    if (trial->failed || !formula_name_is_event(name))
        return NAN;
    if (metric && (trial->failed = !metric->is_planned))
        trial->lacking = metric->lacking;
    else if (!metric && !has_event(trial->planner, name))
        trial->failed = !starts(trial->planner, name, &(struct event){}, &trial->lacking);
    return NAN;
}

static double add_operand(void *planner, const char *name)
{
    struct event_request request = {};
    snprintf(request.name, sizeof request.name, "%s", name);
    if (formula_name_is_event(name) && !metric_named(planner, name))
        add_event(planner, &request);
    return NAN;
}

/* When no formula will do, an event that exists and does not start says more than a name that is unknown. */
static void add_metric(struct planner *planner, char *fields)
{
    struct metric metric = {.name = strsep(&fields, "|")};
    const char *unit = strsep(&fields, "|");
    for (const char *formula; !metric.is_planned && (formula = strsep(&fields, "|"));) {
        struct trial trial = {.planner = planner};
        struct error checked_by_policy;
        if (formula_evaluate(formula, try_operand, &trial, &(double){}, &checked_by_policy) < 0)
            continue;
        if ((metric.is_planned = !trial.failed)) {
            formula_evaluate(formula, add_operand, planner, &(double){}, &checked_by_policy);
            fprintf(planner->out, "F%s|%s|%s;", metric.name, unit, formula);
        } else if (!metric.lacking.event[0] || trial.lacking.is_known > metric.lacking.is_known) {
            metric.lacking = trial.lacking;
        }
    }
    if (!metric.is_planned)
        omissions_add(&planner->omissions, &metric.lacking, metric.name);
    if (planner->metric_count < PLAN_METRICS_MAX)
        planner->metrics[planner->metric_count++] = metric;
}

void plan_counting(char *counted, FILE *out)
{
    static struct planner planner;
    planner = (struct planner){.out = out, .use = EVENT_COUNTED};
    fprintf(out, "P%" PRIu64 "|0;", event_processor());
    for (char *item; (item = strsep(&counted, ";")) && *item;)
        if (strchr(item, '|'))
            add_metric(&planner, item);
        else
            add_operand(&planner, item);
    omissions_print(&planner.omissions, NOTE_UNCOUNTED, out);
}
