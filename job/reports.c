#include "job/reports.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/files.h"
#include "common/printable.h"
#include "common/process.h"
#include "common/util.h"
#include "database/profile.h"
#include "job/archive.h"
#include "job/array.h"
#include "job/folder.h"
#include "job/locate.h"
#include "job/readers.h"
#include "job/user.h"

#define COMMAND_ARGUMENTS_MAX 64
#define COMMAND_MARGIN_MILLISECONDS 500

struct opened {
    struct profile *profile;
    struct report *report;
    struct report_settings settings;
};

struct report_rule *job_report_rules(const struct policy *policy, size_t *count)
{
    struct report_rule *rules =
        policy && policy->finding_count ? calloc(policy->finding_count, sizeof *rules) : nullptr;
    *count = rules ? policy->finding_count : 0;
    for (size_t i = 0; i < *count; i++) {
        const struct policy_finding *finding = &policy->findings[i];
        rules[i] = (struct report_rule){finding->metric, !finding->above, finding->threshold, finding->text};
    }
    return rules;
}

/* The folder as the user would type it where the job ran. */
static const char *short_name(const struct facts *facts)
{
    size_t length = strlen(facts->work_dir);
    bool inside =
        length && strncmp(facts->results, facts->work_dir, length) == 0 && facts->results[length] == '/';
    return inside ? facts->results + length + 1 : facts->results;
}

static int open_report(struct opened *opened, const struct job_context *context, const struct facts *facts,
                       struct error *error)
{
    char path[PATH_MAX];
    *opened = (struct opened){.settings.what = short_name(facts)};
    opened->settings.rules = job_report_rules(context->policy, &opened->settings.rule_count);
    if (path_format(path, error, "%s/" PROFILE_FILE_NAME, facts->results) == 0)
        opened->profile = profile_open(path, error);
    if (opened->profile)
        opened->report = report_create(opened->profile, &opened->settings, error);
    return opened->report ? 0 : -1;
}

static void close_report(struct opened *opened)
{
    if (opened->report)
        report_free(opened->report);
    if (opened->profile)
        profile_close(opened->profile);
    free((void *)opened->settings.rules);
}

static int write_text(void *report, FILE *out, struct error *error)
{
    return report_write_text(report, out, error);
}

static int write_html(void *report, FILE *out, struct error *error)
{
    return report_write_html(report, out, error);
}

static bool is_quiet(const struct facts *facts)
{
    struct spec spec;
    struct error ignored;
    return facts->by_default || (spec_parse(&spec, facts->profile, nullptr, &ignored) == 0 && spec.quiet);
}

static bool measured_all(const struct profile *profile)
{
    for (size_t i = 0; i < profile->step_count; i++)
        if (profile->steps[i].selection[0] || profile->steps[i].by_node || profile->steps[i].lost_count)
            return false;
    return true;
}

static int note_in_archive(const struct policy *policy, const struct facts *facts,
                           const struct profile *profile, const struct report_headline *headline,
                           struct error *error)
{
    struct archive_job job = {
        .id = facts->label,
        .name = facts->name,
        .account = facts->account,
        .partition = facts->partition,
        .program = headline->program,
        .hotspot = headline->hotspot,
        .results = facts->results,
        .asked = !facts->by_default,
        .end = profile->job.end ? (int64_t)(profile->job.end / NS_PER_SECOND) : time(nullptr),
        .elapsed = headline->elapsed,
        .nodes = (double)facts->node_count,
        .cores = (double)facts->allocated_cores,
        .ranks = (double)headline->ranks,
        .cpu_time = measured_all(profile) ? headline->cpu_time : NAN,
        .max_rss = headline->max_rss,
        .efficiency = headline->efficiency,
        .wasted_core_hours = headline->wasted_core_hours,
    };
    return archive_add(policy, &job, error);
}

static void print_figure(FILE *out, const char *key, double value)
{
    if (!isnan(value))
        fprintf(out, "%s=%.15g\n", key, value);
}

static void print_headline(const struct profile *profile, struct report_headline *headline, FILE *out)
{
    double lost = 0;
    for (size_t i = 0; i < profile->step_count; i++)
        lost += profile->steps[i].lost_count;
    print_figure(out, "lost_ranks", lost);
    fprintf(out, "program=%s\nhotspot=%s\nfinding=%s\n", printable(headline->program),
            printable(headline->hotspot), headline->finding);
    print_figure(out, "cpu_time", headline->cpu_time);
    print_figure(out, "max_rss", headline->max_rss);
    print_figure(out, "mpi_share", headline->mpi_share);
    print_figure(out, "load_balance", headline->load_balance);
    print_figure(out, "efficiency", headline->efficiency);
    print_figure(out, "wasted_core_hours", headline->wasted_core_hours);
    fflush(out);
}

/* None of this can fail the results, which are in place. */
static void tell(const struct job_context *context, const struct facts *facts,
                 const struct finishing *finishing, const struct opened *opened)
{
    struct error error;
    if (finishing->summary && !is_quiet(facts)) {
        if (report_write_summary(opened->report, finishing->summary, &error) < 0)
            context->say("%s", error.text);
        fflush(finishing->summary);
    }
    struct report_headline headline;
    report_headline(opened->report, &headline);
    if (finishing->headline)
        print_headline(opened->profile, &headline, finishing->headline);
    if (!context->policy || !facts->scheduler[0])
        return;
    if (readers_grant(context->policy, facts->results, &error) < 0)
        context->say("%s", error.text);
    if (context->policy->archive &&
        note_in_archive(context->policy, facts, opened->profile, &headline, &error) < 0)
        context->say("%s", error.text);
}

int reports_publish(const struct job_context *context, const struct facts *facts,
                    const struct finishing *finishing, struct error *error)
{
    struct opened opened;
    int result = open_report(&opened, context, facts, error);
    /* A record in the archive is the profile alone; its reports are made on demand. */
    if (result == 0 && !facts->by_default &&
        (folder_write(facts->results, REPORT_TEXT_NAME, write_text, opened.report, error) < 0 ||
         folder_write(facts->results, REPORT_HTML_NAME, write_html, opened.report, error) < 0))
        result = -1;
    if (result == 0)
        tell(context, facts, finishing, &opened);
    close_report(&opened);
    return result;
}

static int run_site_command(const struct job_context *context, void *folder, struct error *error)
{
    const char *const *command = context->policy->report_command;
    const char *argv[COMMAND_ARGUMENTS_MAX + 2] = {};
    size_t count = 0;
    for (; command[count]; count++) {
        if (count == COMMAND_ARGUMENTS_MAX)
            return error_set(error, "report_command has more than %d arguments", COMMAND_ARGUMENTS_MAX);
        argv[count] = command[count];
    }
    argv[count] = folder;
    struct process_output output;
    int status = process_run(argv, nullptr, NO_DEADLINE, &output, error);
    if (status > 0)
        error_set(error, "%s ended with status %d: %s", argv[0], status, output.err);
    process_output_free(&output);
    return status ? -1 : 0;
}

void reports_announce(const struct job_context *context, const struct facts *facts,
                      const struct finishing *finishing)
{
    struct error error;
    if (facts->by_default)
        return;
    if (facts->array_folder[0] && array_update_report(context, facts, finishing->deadline, &error) < 0)
        context->say("%s", error.text);
    /* It is ended before we would be, which the user would be told of as unfinished results. */
    if (finishing->automatic && context->policy && context->policy->report_command &&
        user_run(context, facts, run_site_command, (void *)facts->results,
                 finishing->deadline - COMMAND_MARGIN_MILLISECONDS, &error) < 0)
        context->say("report_command: %s", error.text);
}

int reports_print_summary(const struct job_context *context, const struct facts *facts, FILE *out,
                          struct error *error)
{
    if (is_quiet(facts))
        return 0;
    struct opened opened;
    int result = open_report(&opened, context, facts, error) < 0
                     ? -1
                     : report_write_summary(opened.report, out, error);
    close_report(&opened);
    return result;
}
