#include "events/omissions.h"

#include <string.h>
#include <strings.h>

#include "common/nearest.h"
#include "events/catalogue.h"
#include "events/papi.h"
#include "events/start.h"

struct guess {
    struct nearest nearest;
    char name[EVENT_NAME_SIZE];
};

static void consider(void *context, const char *name, const char *)
{
    struct guess *guess = context;
    nearest_consider(&guess->nearest, name);
    if (guess->nearest.name == name) {
        snprintf(guess->name, sizeof guess->name, "%s", name);
        guess->nearest.name = guess->name;
    }
}

/* Returns whether it seems to be misspelt. */
static bool add_guess(const char *typed, struct error *why)
{
    struct guess guess = {.nearest.typed = typed};
    struct error cause = *why, ignored;
    catalogue_list(consider, &guess);
    papi_list_presets(consider, &guess, &ignored);
    if (!guess.nearest.name || strcasecmp(guess.name, typed) == 0)
        return false;
    error_set(why, "%.500s (the nearest is %s)", cause.text, guess.name);
    return true;
}

/* A formula names other processors' events too. Where no hardware event starts, that is the reason to give.
 */
static void blame_hardware(struct error *why)
{
    struct event cycles;
    struct error cause;
    if (event_find("cycles", &cycles, &cause) == 0 && event_try(&cycles, EVENT_COUNTED, &cause) < 0)
        *why = cause;
}

static void add_name(char names[NAMES_SIZE], const char *name)
{
    char list[NAMES_SIZE + 4], wanted[EVENT_NAME_SIZE + 4];
    snprintf(list, sizeof list, " %s,", names);
    snprintf(wanted, sizeof wanted, " %s,", name);
    size_t length = strlen(names);
    if (!strstr(list, wanted))
        snprintf(names + length, NAMES_SIZE - length, "%s%s", length ? ", " : "", name);
}

void omissions_add(struct omissions *omissions, const struct omission *omission, const char *metric)
{
    struct error why = omission->why;
    if (!omission->is_known && !add_guess(omission->event, &why) && metric && !strstr(omission->event, "::"))
        blame_hardware(&why);
    struct reason *reason = omissions->reasons;
    while (reason < omissions->reasons + omissions->count && strcmp(reason->why.text, why.text) != 0)
        reason++;
    if (reason == omissions->reasons + REASONS_MAX)
        error_set(&(--reason)->why, "they do not start, for reasons that 'rankprof events' gives");
    else if (reason == omissions->reasons + omissions->count)
        omissions->reasons[omissions->count++].why = why;
    add_name(reason->events, omission->event);
    if (metric)
        add_name(reason->metrics, metric);
}

void omissions_print(const struct omissions *omissions, const char *opening, FILE *out)
{
    for (const struct reason *reason = omissions->reasons; reason < omissions->reasons + omissions->count;
         reason++) {
        /* The reason comes first, since a summary cuts a long note short. */
        fprintf(out, "N%s", opening);
        for (const char *at = reason->why.text; *at; at++)
            fputc(strchr(";\n", *at) ? ',' : *at, out);
        fprintf(out, ": %s%s%s;", reason->events, *reason->metrics ? NOTE_CONSEQUENCE : "", reason->metrics);
    }
}
