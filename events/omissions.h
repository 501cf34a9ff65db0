/* Gathers the events that a plan goes without into one note for each reason. */
#pragma once

#include <stdio.h>

#include "common/event_list.h"

struct omission {
    char event[EVENT_NAME_SIZE];
    bool is_known; /* it has a code, and does not start */
    struct error why;
};

#define REASONS_MAX 16
#define NAMES_SIZE 1024

/* Begin with {}. */
struct omissions {
    struct reason {
        struct error why;
        char events[NAMES_SIZE], metrics[NAMES_SIZE];
    } reasons[REASONS_MAX];
    size_t count;
};

/* `metric` is what the reports lack for it, or nullptr. */
void omissions_add(struct omissions *omissions, const struct omission *omission, const char *metric);

/* As a plan's notes. `opening` is NOTE_UNCOUNTED or NOTE_UNSAMPLED. */
void omissions_print(const struct omissions *omissions, const char *opening, FILE *out);
