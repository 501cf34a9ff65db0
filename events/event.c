#include "events/event.h"

#include <linux/perf_event.h>

#include "events/catalogue.h"
#include "events/papi.h"

/* In user mode alone, these would count 0 whatever happens. */
static bool happens_in_kernel(const struct event_code *code)
{
    return code->type == PERF_TYPE_TRACEPOINT ||
           (code->type == PERF_TYPE_SOFTWARE &&
            (code->config == PERF_COUNT_SW_CONTEXT_SWITCHES || code->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             code->config == PERF_COUNT_SW_CGROUP_SWITCHES));
}

int event_find(const char *name, struct event *event, struct error *error)
{
    struct event found = {.term_count = 1, .terms[0].weight = 1};
    if (!catalogue_find(name, &found.terms[0].code) && papi_find(name, &found, error) < 0)
        return -1;
    for (size_t i = 0; i < found.term_count; i++)
        if (happens_in_kernel(&found.terms[i].code))
            found.terms[i].code.flags = EVENT_IN_KERNEL;
    *event = found;
    return 0;
}
