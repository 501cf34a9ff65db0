#include "common/event_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/task.h"

#define PERIOD_MAX UINT64_C(1000000000000000)

int event_check_name(const char *name, struct error *error)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_-.:=/", name[length])))
        length++;
    if (name[length] || !isalpha((unsigned char)name[0]))
        return error_set(error, "an event's name is a letter and then letters, digits and _ - . : = /");
    if (length >= EVENT_NAME_SIZE)
        return error_set(error, "an event's name has at most %d characters", EVENT_NAME_SIZE - 1);
    return 0;
}

bool event_name_is_evident(const char *name)
{
    return strncasecmp(name, "PAPI_", 5) == 0 || strchr(name, ':');
}

static int parse_period(struct event_request *request, const char *text, struct error *error)
{
    request->by_frequency = tolower((unsigned char)*text) == 'f';
    text += request->by_frequency;
    char *end;
    request->period = strtoull(text, &end, 10);
    bool is_number = isdigit((unsigned char)*text) && !*end && request->period;
    if (request->by_frequency && (!is_number || request->period > RATE_MAX))
        return error_set(error, "after '@f' come the samples in a second, from 1 to %d", RATE_MAX);
    if (!is_number || request->period > PERIOD_MAX)
        return error_set(error, "after '@' comes a whole period from 1 to 10^15, as in @1000003, or a rate, "
                                "as in @f200");
    return 0;
}

int event_request_parse(struct event_request *request, const char *text, struct error *error)
{
    const char *at = strrchr(text, '@');
    if (!at)
        return error_set(error, "an event needs a period, as in %.60s@f200", text);
    bool bracketed = text[0] == '[' && at[-1] == ']';
    int length = (int)(at - text) - 2 * bracketed;
    char name[EVENT_NAME_SIZE + 1];
    snprintf(name, sizeof name, "%.*s", length, text + bracketed);
    struct event_request parsed = {};
    if (event_check_name(name, error) || parse_period(&parsed, at + 1, error))
        return -1;
    memcpy(parsed.name, name, (size_t)length);
    *request = parsed;
    return 0;
}

static bool needs_brackets(const char *name)
{
    for (; *name; name++)
        if (name[0] == ':' && name[1] == ':')
            name++;
        else if (*name == ':' || *name == '=')
            return true;
    return false;
}

char *event_request_format(const struct event_request *request, char *text)
{
    bool bracketed = needs_brackets(request->name);
    return text + snprintf(text, EVENT_REQUEST_SIZE, "%s%s%s@%s%" PRIu64, bracketed ? "[" : "", request->name,
                           bracketed ? "]" : "", request->by_frequency ? "f" : "", request->period);
}

int event_list_add(struct event_list *list, const struct event_request *request, struct error *error)
{
    unsigned place = 0;
    while (place < list->count && strcasecmp(list->events[place].name, request->name) != 0)
        place++;
    if (place == EVENTS_MAX)
        return error_set(error, "a profile samples at most %d events; 'counters' counts more", EVENTS_MAX);
    list->events[place] = *request;
    list->count += place == list->count;
    return 0;
}
