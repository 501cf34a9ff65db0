#include "job/event_plans.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/event_plan.h"
#include "common/process.h"
#include "common/task.h"
#include "common/util.h"

/* Two of these fit in the time that a step's start may take. */
#define PLAN_SECONDS 4
#define VARIABLES_MAX 32

/* Only what PAPI needs: with the collector's variables, the program would be measured as the rank. */
static void choose_environment(const char *chosen[VARIABLES_MAX + 1])
{
    static const char *const prefixes[] = {"PAPI_", "LIBPFM_FORCE_PMU=", "LD_LIBRARY_PATH="};
    size_t count = 0;
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < ARRAY_SIZE(prefixes) && count < VARIABLES_MAX; i++)
            if (strncmp(*variable, prefixes[i], strlen(prefixes[i])) == 0)
                chosen[count++] = *variable;
    chosen[count] = nullptr;
}

/* It is the last line, since PAPI may print too. */
static char *plan_in(char *output)
{
    size_t length = output ? strlen(output) : 0;
    if (length < 2 || strcmp(output + length - 2, ";\n") != 0)
        return nullptr;
    output[length - 1] = '\0';
    char *newline = strrchr(output, '\n');
    return newline ? newline + 1 : output;
}

static char *note_failure(struct error *error)
{
    for (char *at = error->text; (at = strpbrk(at, ";\r\n"));)
        *at = ' ';
    char *plan;
    return asprintf(&plan, "P0|0;Nno events were measured: %s;", error->text) < 0 ? nullptr : plan;
}

/* A whole plan is good whatever the status, which is lost when SIGCHLD is ignored. */
static char *run_planner(const char *const *words)
{
    const char *environment[VARIABLES_MAX + 1];
    choose_environment(environment);
    struct process_output output;
    struct error error;
    int status = process_run(words, environment, process_deadline_in(PLAN_SECONDS), &output, &error);
    char *plan = plan_in(output.out);
    if (!plan && status >= 0)
        error_set(&error, "%s failed: %.*s", words[0], (int)strcspn(output.err, "\n"), output.err);
    plan = plan ? strdup(plan) : note_failure(&error);
    process_output_free(&output);
    return plan;
}

char *event_plan_for_sampling(const struct spec *spec)
{
    char rate[16], items[EVENTS_MAX][EVENT_REQUEST_SIZE];
    snprintf(rate, sizeof rate, "%u", spec->max_rate ?: RATE_MAX);
    const char *words[EVENTS_MAX + 4] = {PLAN_PROGRAM, "sample", rate};
    for (unsigned i = 0; i < spec->sampled.count; i++) {
        event_request_format(&spec->sampled.events[i], items[i]);
        words[3 + i] = items[i];
    }
    return run_planner(words);
}

char *event_plan_for_counting(const struct spec *spec)
{
    return run_planner((const char *[]){PLAN_PROGRAM, "count", spec->counted, nullptr});
}
