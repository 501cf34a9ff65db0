#include "job/archive_format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/util.h"

#define LINE_VERSION "1"

enum kind { KIND_TEXT, KIND_NUMBER, KIND_TIME, KIND_FLAG };

/* Frozen: a later release may only add fields at the end. */
#define FIELD(member, kind) {offsetof(struct archive_job, member), kind}
static const struct field {
    size_t offset;
    enum kind kind;
} fields[] = {
    FIELD(id, KIND_TEXT),
    FIELD(end, KIND_TIME),
    FIELD(asked, KIND_FLAG),
    FIELD(name, KIND_TEXT),
    FIELD(account, KIND_TEXT),
    FIELD(partition, KIND_TEXT),
    FIELD(program, KIND_TEXT),
    FIELD(hotspot, KIND_TEXT),
    FIELD(results, KIND_TEXT),
    FIELD(elapsed, KIND_NUMBER),
    FIELD(nodes, KIND_NUMBER),
    FIELD(cores, KIND_NUMBER),
    FIELD(ranks, KIND_NUMBER),
    FIELD(cpu_time, KIND_NUMBER),
    FIELD(max_rss, KIND_NUMBER),
    FIELD(efficiency, KIND_NUMBER),
    FIELD(wasted_core_hours, KIND_NUMBER),
};

bool archive_is_job_id(const char *id)
{
    return *id && *id != '.' && !strchr(id, '/');
}

bool archive_is_user_folder(const char *name, const struct stat *status)
{
    char owner[16];
    size_t length = (size_t)snprintf(owner, sizeof owner, "%u", status->st_uid);
    return S_ISDIR(status->st_mode) && !(status->st_mode & (S_IWGRP | S_IWOTH)) &&
           strncmp(name, owner, length) == 0 && (!name[length] || name[length] == '.');
}

void archive_month_name(char name[ARCHIVE_MONTH_NAME_SIZE], int64_t when)
{
    struct tm date = {};
    gmtime_r(&(time_t){when}, &date);
    strftime(name, ARCHIVE_MONTH_NAME_SIZE, "%Y-%m.tsv", &date);
}

int64_t archive_month_end(const char *name)
{
    struct tm date = {.tm_mday = 1};
    const char *rest = strptime(name, "%Y-%m.tsv", &date);
    date.tm_mon++;
    return rest && !*rest ? timegm(&date) : 0;
}

static bool is_figure(double value)
{
    return isfinite(value) && value >= 0;
}

static void write_text(FILE *out, const char *text)
{
    for (; text && *text; text++) {
        if (strchr("\\\t\n", *text))
            fputc('\\', out);
        fputc(*text == '\t' ? 't' : *text == '\n' ? 'n' : *text, out);
    }
}

void archive_write_line(FILE *out, const struct archive_job *job)
{
    fputs(LINE_VERSION "\t", out);
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        const void *value = (const char *)job + fields[i].offset;
        if (fields[i].kind == KIND_TEXT)
            write_text(out, *(const char *const *)value);
        else if (fields[i].kind == KIND_TIME)
            fprintf(out, "%lld", (long long)*(const int64_t *)value);
        else if (fields[i].kind == KIND_FLAG)
            fputc(*(const bool *)value ? '1' : '0', out);
        else if (is_figure(*(const double *)value))
            fprintf(out, "%.15g", *(const double *)value);
        fputc('\t', out);
    }
    fputc('\n', out);
}

static char *unescape(char *text)
{
    char *to = strchr(text, '\\');
    if (!to)
        return text;
    for (const char *from = to; *from; from++) {
        bool escaped = *from == '\\' && from[1];
        from += escaped;
        *to++ = escaped && *from == 't' ? '\t' : escaped && *from == 'n' ? '\n' : *from;
    }
    *to = '\0';
    return text;
}

static bool parse_field(char *text, enum kind kind, void *value)
{
    char *end = text;
    if (kind == KIND_TEXT) {
        *(const char **)value = unescape(text);
        return true;
    }
    if (kind == KIND_NUMBER) {
        *(double *)value = *text ? strtod(text, &end) : NAN;
        return !*end && (!*text || is_figure(*(double *)value));
    }
    long long number = strtoll(text, &end, 10);
    if (kind == KIND_TIME)
        *(int64_t *)value = number;
    else
        *(bool *)value = number;
    return *text && !*end;
}

/* Every field ends in a tab, so a line that was cut short never passes for a whole one. */
bool archive_parse_line(char *line, struct archive_job *job)
{
    if (strcmp(strsep(&line, "\t"), LINE_VERSION) != 0)
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        char *text = strsep(&line, "\t");
        if (!line || !parse_field(text, fields[i].kind, (char *)job + fields[i].offset))
            return false;
    }
    return job->id[0];
}
