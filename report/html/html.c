/* report.html: the text report, as a page. */
#include <stdlib.h>
#include <string.h>

#include "report/markup.h"
#include "report/report.h"

int report_write_html(struct report *report, FILE *out, struct error *error)
{
    char *text = NULL;
    size_t size;
    FILE *buffer = open_memstream(&text, &size);
    if (!buffer)
        return error_errno(error, "cannot make the report");
    int status = report_write_text(report, buffer, error);
    fclose(buffer);
    fputs("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>rankprof</title>\n<pre>\n", out);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        markup_write(out, line);
        fputc('\n', out);
    }
    fputs("</pre>\n", out);
    free(text);
    return status;
}
