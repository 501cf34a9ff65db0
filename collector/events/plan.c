/* It may run inside an allocator that is starting, and the program may have changed the text. */
#include "collector/events/plan.h"

#include <stdlib.h>

#define TEXT_SIZE 2560

static const char *next_field(const char *at)
{
    while (*at && *at != '|' && *at != ';')
        at++;
    return at + (*at == '|');
}

static uint64_t take_number(const char **at)
{
    bool negative = **at == '-';
    uint64_t number = 0;
    for (const char *digit = *at + negative; *digit >= '0' && *digit <= '9'; digit++)
        number = 10 * number + (uint64_t)(*digit - '0');
    *at = next_field(*at);
    return negative ? -number : number;
}

/* Up to `stop`, or the end of the record. Returns the end of the copy. */
static char *copy(char *to, const char *limit, const char *from, char stop)
{
    for (; *from && *from != stop && *from != ';' && to + 1 < limit; from++)
        *to++ = *from;
    *to = '\0';
    return to;
}

void plan_note(const struct plan_event *event, const char *what, const char *why)
{
    char text[512], *limit = text + sizeof text;
    copy(copy(copy(text, limit, event->name, '\0'), limit, what, '\0'), limit, why, '\0');
    ledger_note(text);
}

static void read_source(struct plan *plan, const char *at)
{
    if (plan->source_count == PLAN_SOURCES_MAX)
        return;
    struct event_code *code = &plan->sources[plan->source_count++];
    code->type = (uint32_t)take_number(&at);
    code->config = take_number(&at);
    code->config1 = take_number(&at);
    code->config2 = take_number(&at);
    code->bp_type = (uint32_t)take_number(&at);
    code->flags = (uint32_t)take_number(&at);
}

static void read_event(struct plan *plan, const char *at)
{
    if (plan->event_count == PLAN_EVENTS_MAX)
        return;
    struct plan_event *event = &plan->events[plan->event_count++];
    copy(event->name, event->name + sizeof event->name, at, '|');
    at = next_field(at);
    event->period = take_number(&at);
    event->by_frequency = take_number(&at);
}

static void read_term(struct plan *plan, const char *at)
{
    uint64_t source = take_number(&at);
    int32_t weight = (int32_t)take_number(&at);
    struct plan_event *event = plan->event_count ? &plan->events[plan->event_count - 1] : nullptr;
    if (event && event->term_count < EVENT_TERMS_MAX && source < plan->source_count && weight)
        event->terms[event->term_count++] = (struct plan_term){(uint32_t)source, weight};
}

static void keep_formula(const char *text, uint64_t place)
{
    static struct form formulas = {.description = {LEDGER_FORMULAS, {{"ranks", "count"}}}};
    uint64_t *ranks = ledger_entry(&formulas, nullptr, text, place);
    if (ranks)
        STORE(ranks, 1);
}

static bool is_local(const struct plan *plan, const struct plan_event *event)
{
    for (size_t i = 0; i < event->term_count; i++)
        if (event_is_local(&plan->sources[event->terms[i].source]))
            return true;
    return false;
}

/* Hydra, and mpirun under `rankprof run`, give every rank the first node's environment. Asking for the
 * processor is slow in a virtual machine, so only a plan that needs it does. */
static void drop_foreign_events(struct plan *plan, uint64_t processor)
{
    size_t kept = 0;
    uint64_t own = 0;
    for (size_t i = 0; i < plan->event_count; i++) {
        const struct plan_event *event = &plan->events[i];
        if (is_local(plan, event) && (own = own ?: event_processor()) != processor)
            plan_note(event, " was not measured: ",
                      "its code was found on another kind of processor, where the launcher ran");
        else if (event->term_count && kept++ != i)
            plan->events[kept - 1] = *event;
    }
    plan->event_count = kept;
}

void plan_read(struct plan *plan, const char *variable)
{
    uint64_t processor = 0, formulas = 0;
    for (const char *at = getenv(variable); at && *at; at += *at == ';') {
        char kind = *at++, text[TEXT_SIZE];
        copy(text, text + sizeof text, at, '\0');
        if (kind == 'P') {
            processor = take_number(&at);
            plan->max_rate = (uint32_t)take_number(&at);
        } else if (kind == 'S') {
            read_source(plan, at);
        } else if (kind == 'E') {
            read_event(plan, at);
        } else if (kind == 'T') {
            read_term(plan, at);
        } else if (kind == 'F') {
            keep_formula(text, formulas++);
        } else if (kind == 'N') {
            ledger_note(text);
        }
        while (*at && *at != ';')
            at++;
    }
    drop_foreign_events(plan, processor);
}
