/* The EVENT@PERIOD items of a profile, and the sets of its `counters` item. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define EVENTS_MAX 8
#define EVENT_NAME_SIZE 120 /* as a metric's name in a raw file */

/* A note on events that a node goes without is one of the first two, a reason, ": " and their names; then
 * perhaps the third, and the metrics that need them. */
#define NOTE_UNSAMPLED "not sampled, since "
#define NOTE_UNCOUNTED "not counted, since "
#define NOTE_CONSEQUENCE ". So there is no "

struct event_request {
    char name[EVENT_NAME_SIZE]; /* as typed, without brackets */
    uint64_t period;            /* events between samples; or with by_frequency, samples in a second */
    bool by_frequency;
};

struct event_list {
    struct event_request events[EVENTS_MAX];
    unsigned count;
};

/* Reads "NAME@PERIOD", "NAME@fHZ" or the same with "[NAME]". */
int event_request_parse(struct event_request *request, const char *text, struct error *error);

/* Writes at most EVENT_REQUEST_SIZE characters, and returns their end. */
#define EVENT_REQUEST_SIZE (EVENT_NAME_SIZE + 24)
char *event_request_format(const struct event_request *request, char *text);

/* Replaces an earlier request for the same event. */
int event_list_add(struct event_list *list, const struct event_request *request, struct error *error);

/* Refuses what no event is called. Names that pass can stand in a plan (see event_plan.h). */
int event_check_name(const char *name, struct error *error);

/* Whether only an event could have this name, and no keyword, preset or counter set. */
bool event_name_is_evident(const char *name);
