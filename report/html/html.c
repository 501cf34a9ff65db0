/* report.html: one file that holds the viewer (page/) and the tables that it shows. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/analysed.h"
#include "report/format.h"
#include "report/html/step.h"
#include "report/markup.h"
#include "report/order.h"

/* For the tables of all steps. The rest of 5 MB is for the viewer and the summary as text. */
#define DATA_BYTES 4600000
#define OTHER_STEPS_MAX 7

static const char style[] = {
#embed "report/html/joined.css" suffix(, 0)
};
static const char script[] = {
#embed "report/html/joined.js" suffix(, 0)
};

/* Whatever a name holds, the page cannot fetch or send anything. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"generator\" content=\"" PACKAGE_STRING "\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>rankprof</title>\n";

/* The viewer replaces this summary, which stays where scripts are blocked, as in previews. */
static int write_opening(const struct profile *profile, const struct summary *summary, FILE *out,
                         struct error *error)
{
    char *text = nullptr;
    size_t size;
    struct page page = {open_memstream(&text, &size), FILE_WIDTH, false};
    if (!page.out)
        return error_errno(error, "cannot make the page");
    if (summary)
        summary_write(summary, &page, REPORT_SUMMARY_LINES);
    else
        summary_write_empty(profile, &page, SIZE_MAX);
    fclose(page.out);

    fprintf(out, "%s<style>\n%s</style>\n<body>\n<pre id=\"plain\">\n", head, style);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        markup_write(out, line);
        fputc('\n', out);
    }
    fputs("</pre>\n", out);
    free(text);
    return 0;
}

/* The measured steps besides the scope's own, by CPU time. Returns how many. */
static size_t choose_other_steps(const struct scope *scope, const char *names[OTHER_STEPS_MAX])
{
    const struct profile *profile = scope->profile;
    if (scope->query.step || scope->query.ranks || scope->query.nodes)
        return 0;
    double *weights = POOL_NEW(scope->pool, double, profile->step_count);
    for (size_t i = 0; i < profile->step_count; i++)
        weights[i] = profile->steps[i].cpu_time;
    const uint32_t *order = order_by_weight(scope->pool, weights, profile->step_count);
    size_t count = 0;
    for (size_t i = 0; i < profile->step_count && count < OTHER_STEPS_MAX; i++) {
        const struct profile_step *step = &profile->steps[order[i]];
        if (step != scope->step && step->rank_count)
            names[count++] = step->name;
    }
    return count;
}

static int write_other_step(const struct scope *first, const char *name, size_t *bytes, FILE *out)
{
    struct query query = first->query;
    query.step = name;
    struct scope *scope = scope_open(first->profile, &query, first->error);
    const struct summary *summary = scope ? summary_of(scope) : nullptr;
    int status = summary ? html_write_step(summary, bytes, out) : -1;
    scope_close(scope);
    return status;
}

/* The other steps share half of the room, and the first gets all that they leave. */
static int write_page(const struct summary *summary, FILE *out)
{
    const struct scope *scope = summary->scope;
    if (write_opening(scope->profile, summary, out, scope->error) < 0)
        return -1;
    const char *others[OTHER_STEPS_MAX];
    size_t left = DATA_BYTES, count = choose_other_steps(scope, others);
    for (size_t i = 0; i < count; i++) {
        size_t bytes = DATA_BYTES / 2 / count;
        if (write_other_step(scope, others[i], &bytes, out) < 0)
            return -1;
        left -= MIN(bytes, left / 2);
    }
    if (html_write_step(summary, &left, out) < 0)
        return -1;
    fprintf(out, "<script type=\"module\">\n%s</script>\n", script);
    return 0;
}

static int write_report(const struct summary *summary, FILE *out, struct error *error)
{
    if (write_page(summary, out) == 0)
        return 0;
    *error = *summary->scope->error;
    return -1;
}

static int write_html(const struct table *table, const struct page *page, struct error *error)
{
    if (strcmp(table->name, "summary") != 0)
        return error_set(error,
                         "the html format is one page with every view of one profile; use it with "
                         "'rankprof report', with no --view and no filter but --step, --rank or --node");
    return write_report(table->subject, page->out, error);
}

const struct format html_format = {"html", true, write_html};

int report_write_html(struct report *report, FILE *out, struct error *error)
{
    if (!report->summary)
        return write_opening(report->profile, nullptr, out, error);
    return write_report(report->summary, out, error);
}
