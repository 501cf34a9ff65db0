#include "job/instructions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/task.h"
#include "job/event_plans.h"

size_t instructions_libraries(unsigned analyses, const char *names[PROBES_MAX + 1])
{
    size_t count = 0;
#define ADD_IF_ASKED(name, bit)                                                                              \
    if (analyses & (bit))                                                                                    \
        names[count++] = COLLECTOR_NAME "-" #name;
    PROBED_ANALYSES(ADD_IF_ASKED)
    names[count++] = COLLECTOR_NAME;
    return count;
}

int instructions_preload(char preload[PRELOAD_SIZE], unsigned analyses, const char *folder,
                         const char *suffix, struct error *error)
{
    const char *names[PROBES_MAX + 1];
    size_t count = instructions_libraries(analyses, names);
    for (size_t i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (path_format(path, error, "%s/%s%s", folder, names[i], suffix) < 0)
            return -1;
        if (access(path, R_OK) < 0)
            return error_errno(error, "cannot read %s", path);
        preload = stpcpy(stpcpy(preload, i ? ":" : ""), path);
    }
    return 0;
}

/* 0 is every number's default. */
static int give_number(instruction_setter *set, void *target, const char *name, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return number ? set(target, name, text) : 0;
}

static int give_plan(instruction_setter *set, void *target, const char *name, char *plan)
{
    int status = plan ? set(target, name, plan) : -1;
    free(plan);
    return status;
}

int instructions_give(const struct spec *spec, instruction_setter *set, void *target)
{
    bool failed = give_number(set, target, ENV_RATE, spec_rate(spec)) ||
                  give_number(set, target, ENV_DELAY, spec->delay) ||
                  give_number(set, target, ENV_DURATION, spec->duration) ||
                  give_number(set, target, ENV_PAUSED, spec->paused) ||
                  (spec->ranks[0] && set(target, ENV_RANKS, spec->ranks));
    if (!failed && spec->analyses & ANALYSIS_EVENTS)
        failed = give_plan(set, target, ENV_EVENTS, event_plan_for_sampling(spec));
    if (!failed && spec->analyses & ANALYSIS_COUNTERS)
        failed = give_plan(set, target, ENV_COUNTERS, event_plan_for_counting(spec));
    return failed ? -1 : 0;
}
