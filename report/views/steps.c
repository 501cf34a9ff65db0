/* The job's steps, in the order in which they began. */
#include <math.h>

#include "report/summary/summary.h"
#include "report/view.h"

#define SCREENFUL 40

static const struct column columns[] = {
    {"step", UNIT_TEXT},
    {"program", UNIT_TEXT},
    {"ranks", UNIT_COUNT},
    {"measured_ranks", UNIT_COUNT},
    {"start", UNIT_SECONDS},
    {"elapsed", UNIT_SECONDS},
    {"cpu_time", UNIT_SECONDS},
    {"share", UNIT_SHARE},
    {},
};

static const struct field layout[] = {
    {"step", "Step", LOOK_NAME, 0},
    {"program", "Program", LOOK_NAME, 0},
    {"ranks", "Ranks", LOOK_PLAIN, 0},
    {"measured_ranks", "Measured", LOOK_PLAIN, 2},
    {"start", "Start", LOOK_PLAIN, 3},
    {"elapsed", "Elapsed", LOOK_PLAIN, 1},
    {"cpu_time", "CPU", LOOK_PLAIN, 0},
    {"share", "%", LOOK_PLAIN, 4},
    {},
};

struct table *steps_table(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    struct job_usage job = job_usage_of(profile);
    struct table *table = table_create(scope->pool, "steps", columns);
    for (const struct profile_step *step = profile->steps; step < profile->steps + profile->step_count;
         step++) {
        bool measured = step->rank_count;
        table_text(table, step->name);
        table_text(table, text_basename(step->program));
        table_number(table, if_known(step->size));
        table_number(table, step->rank_count);
        table_number(table, measured ? span_seconds(job.start, step->start) : NAN);
        table_number(table, measured ? span_seconds(step->start, step->end) : NAN);
        table_number(table, measured ? to_seconds(step->cpu_time) : NAN);
        table_number(table, measured ? share_of(to_seconds(step->cpu_time), job.cpu_time) : NAN);
    }
    table->layout = layout;
    return table;
}

static struct table *build(struct scope *scope)
{
    struct table *table = steps_table(scope);
    size_t top = scope_top(scope, SCREENFUL);
    table->title = table_rows(table) > top ? "Steps with the most CPU time" : "Steps";
    if (table_rows(table) > top)
        table_sort(table, "cpu_time");
    view_keep_top(table, top);
    return table;
}

const struct view steps_view = {"steps", 0, build};
