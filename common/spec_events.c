#include "common/spec_events.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/task.h"

static int add_counter_set(struct spec *spec, const char *name, struct error *error)
{
    char known[SPEC_SETS_SIZE + 2], wanted[EVENT_NAME_SIZE + 2];
    snprintf(known, sizeof known, ",%s,", spec->counter_sets);
    snprintf(wanted, sizeof wanted, ",%s,", name);
    if (strcasestr(known, wanted))
        return 0;
    size_t length = strlen(spec->counter_sets);
    if (length + 1 + strlen(name) >= SPEC_SETS_SIZE)
        return error_set(error, "the counter sets have at most %d characters", SPEC_SETS_SIZE - 2);
    stpcpy(stpcpy(spec->counter_sets + length, length ? "," : ""), name);
    return 0;
}

int spec_add_counter_sets(struct spec *spec, const char *value, struct error *error)
{
    char list[SPEC_TEXT_SIZE], *rest = list;
    size_t length = value ? strlen(value) : 0;
    int brackets = length && value[0] == '[' && value[length - 1] == ']';
    if (!value)
        return add_counter_set(spec, DEFAULT_COUNTER_SET, error);
    snprintf(list, sizeof list, "%.*s", (int)length - 2 * brackets, value + brackets);
    bool any = false;
    for (char *name; (name = strtok_r(rest, ",+; \t\r\n", &rest)); any = true)
        if ((event_name_is_evident(name) ? event_check_name(name, error)
                                         : spec_check_set_name(name, error)) ||
            add_counter_set(spec, name, error))
            return -1;
    return any ? 0 : error_set(error, "it needs a set after '=', as in counters=cache");
}

/* HPCToolkit's timers are analyses here, and their periods are microseconds. */
static int set_timer(struct spec *spec, const struct event_request *timer, unsigned analysis,
                     struct error *error)
{
    constexpr uint64_t second = 1000000;
    if (!timer->by_frequency && (timer->period < second / RATE_MAX || timer->period > second))
        return error_set(error, "a timer's period is from %" PRIu64 " to %" PRIu64 " microseconds",
                         second / RATE_MAX, second);
    uint64_t rate = timer->by_frequency ? timer->period : (second + timer->period / 2) / timer->period;
    spec->analyses |= analysis;
    spec->rate = (uint32_t)rate;
    return 0;
}

unsigned spec_timer_named(const char *name)
{
    if (strcasecmp(name, "WALLCLOCK") == 0 || strcasecmp(name, "REALTIME") == 0)
        return ANALYSIS_WALLCLOCK;
    return strcasecmp(name, "CPUTIME") == 0 ? ANALYSIS_HOTSPOTS : 0;
}

int spec_add_event(struct spec *spec, const char *item, struct error *error)
{
    struct event_request request;
    if (event_request_parse(&request, item, error))
        return -1;
    if (spec_timer_named(request.name))
        return set_timer(spec, &request, spec_timer_named(request.name), error);
    spec->analyses |= ANALYSIS_EVENTS;
    return event_list_add(&spec->sampled, &request, error);
}
