#include "events/list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/printable.h"
#include "events/catalogue.h"
#include "events/papi.h"
#include "events/start.h"

#define WIDTH 110
#define NAME_WIDTH 26
#define GROUPS_MAX 32

/* The events that fail in one way. */
struct group {
    const char *verdict;
    struct error why;
    FILE *names;
    char *text;
    size_t size, column;
};

struct listing {
    FILE *out;
    struct group groups[GROUPS_MAX];
    size_t group_count;
};

static void add_to_group(struct listing *listing, const char *verdict, const struct error *why,
                         const char *name)
{
    struct group *group = listing->groups, *end = group + listing->group_count;
    while (group < end && (group->verdict != verdict || strcmp(group->why.text, why->text) != 0))
        group++;
    if (group == listing->groups + GROUPS_MAX)
        return;
    if (group == end) {
        *group = (struct group){.verdict = verdict, .why = *why, .column = WIDTH};
        if (!(group->names = open_memstream(&group->text, &group->size)))
            return;
        listing->group_count++;
    }
    if (group->column + 1 + strlen(name) > WIDTH)
        group->column = (size_t)fprintf(group->names, "\n ") - 1;
    group->column += (size_t)fprintf(group->names, " %s", name);
}

static void list_event(void *context, const char *name, const char *description)
{
    static const char not_available[] = "Not available", not_sampled[] = "Not sampled";
    struct listing *listing = context;
    struct event event;
    struct error why;
    if (event_find(name, &event, &why) < 0 || event_try(&event, EVENT_COUNTED, &why) < 0) {
        add_to_group(listing, not_available, &why, name);
        return;
    }
    bool samples = event_try(&event, EVENT_SAMPLED, &why) == 0;
    if (!samples)
        add_to_group(listing, not_sampled, &why, name);
    fprintf(listing->out, "%-*s  %-13s  %.*s\n", NAME_WIDTH, name, samples ? "count, sample" : "count",
            (int)strcspn(description, "\n"), description);
}

void list_events(bool all, FILE *out)
{
    static struct listing listing;
    listing = (struct listing){.out = out};
    fprintf(out, "%-*s  %-13s  %s\n", NAME_WIDTH, "Event", "Can", "Description");
    catalogue_list(list_event, &listing);
    struct error why;
    bool has_papi = papi_list_presets(list_event, &listing, &why) == 0 &&
                    (!all || papi_list_native(list_event, &listing, &why) == 0);
    for (struct group *group = listing.groups; group < listing.groups + listing.group_count; group++) {
        if (fclose(group->names) == 0)
            fprintf(out, "\n%s, since %s:%s\n", group->verdict, group->why.text, group->text);
        free(group->text);
    }
    if (!has_papi)
        fprintf(out, "\nPAPI's presets and native events are not available, since %s.\n", why.text);
    else if (!all)
        fputs("\n'rankprof events --all' adds PAPI's native events.\n", out);
}

static bool say_whether(const struct event *event, enum event_use use, FILE *out)
{
    struct error why;
    bool starts = event_try(event, use, &why) == 0;
    fprintf(out, "  %s %s%s\n", use == EVENT_COUNTED ? "count: " : "sample:", starts ? "yes" : "no, since ",
            starts ? "" : why.text);
    return starts;
}

bool list_one(const char *name, FILE *out)
{
    struct event event;
    struct error why, title;
    error_set(&title, "%.200s", name);
    fprintf(out, "%s\n", printable(title.text));
    if (event_find(name, &event, &why) < 0) {
        fprintf(out, "  not available, since %s\n", why.text);
        return false;
    }
    for (const struct event_term *term = event.terms; term < event.terms + event.term_count; term++) {
        const struct event_code *code = &term->code;
        if (code->type == EVENT_TYPE_RUSAGE)
            continue;
        fprintf(out, "  %+d x type=%" PRIu32 " config=0x%" PRIx64, term->weight, code->type, code->config);
        if (code->config1)
            fprintf(out, " config1=0x%" PRIx64, code->config1);
        fprintf(out, ", in %s\n",
                code->flags & EVENT_NOT_IN_USER ? "the kernel"
                : code->flags & EVENT_IN_KERNEL ? "user mode and the kernel"
                                                : "user mode");
    }
    bool counts = say_whether(&event, EVENT_COUNTED, out);
    say_whether(&event, EVENT_SAMPLED, out);
    return counts;
}
