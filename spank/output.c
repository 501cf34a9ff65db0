#include "spank/output.h"

#include <dlfcn.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH_MAX 10

static void print_user(FILE *out, uid_t uid)
{
    char buffer[4096];
    struct passwd entry, *found = nullptr;
    getpwuid_r(uid, &entry, buffer, sizeof buffer, &found);
    fputs(found ? found->pw_name : "nobody", out);
}

/* A release that has more symbols, such as %S, also has a call that expands them. */
static void print_other_symbol(FILE *out, char symbol, const job_info_t *job)
{
    char *(*expand_fields)(char *, const job_info_t *) = dlsym(RTLD_DEFAULT, "slurm_expand_job_stdio_fields");
    void (*release)(void **) = dlsym(RTLD_DEFAULT, "slurm_xfree");
    char path[] = {'/', '%', symbol, '\0'};
    char *expanded = expand_fields && release ? expand_fields(path, job) : nullptr;
    fputs((expanded ? expanded : path) + 1, out);
    if (expanded)
        release((void **)&expanded);
}

/* As sbatch's manual gives them, for the batch step. */
static void print_symbol(FILE *out, char symbol, int width, const job_info_t *job)
{
    switch (symbol) {
    case 'A':
        fprintf(out, "%0*u", width, job->array_job_id ? job->array_job_id : job->job_id);
        break;
    case 'a':
        fprintf(out, "%0*u", width, job->array_task_id);
        break;
    case 'b':
        fprintf(out, "%0*u", width, job->array_task_id % 10);
        break;
    case 'J':
    case 'j':
        fprintf(out, "%0*u", width, job->job_id);
        break;
    case 'n':
    case 't':
        fprintf(out, "%0*d", width, 0);
        break;
    case 'r':
        fprintf(out, "%0*u", width, job->restart_cnt);
        break;
    case 'N':
        fputs(job->batch_host ? job->batch_host : "", out);
        break;
    case 's':
        fputs("batch", out);
        break;
    case 'u':
        print_user(out, job->user_id);
        break;
    case 'x':
        fputs(job->name ? job->name : "", out);
        break;
    case '%':
        fputc('%', out);
        break;
    default:
        print_other_symbol(out, symbol, job);
    }
}

static void expand(FILE *out, const char *pattern, const job_info_t *job)
{
    /* One backslash anywhere turns all symbols off. */
    bool literal = strchr(pattern, '\\');
    for (const char *at = pattern; *at; at++) {
        char *symbol = nullptr;
        long width = *at == '%' && !literal ? strtol(at + 1, &symbol, 10) : 0;
        if (symbol && *symbol) {
            print_symbol(out, *symbol, width > WIDTH_MAX ? WIDTH_MAX : (int)width, job);
            at = symbol;
        } else if (*at != '\\') {
            fputc(*at, out);
        }
    }
}

void output_name_file(const job_info_t *job, char path[PATH_MAX])
{
    const char *pattern = job->std_err && *job->std_err ? job->std_err : job->std_out;
    if (!pattern || !*pattern)
        pattern = job->array_job_id ? "slurm-%A_%a.out" : "slurm-%j.out";
    char *expanded = nullptr;
    size_t size = PATH_MAX;
    FILE *out = open_memstream(&expanded, &size);
    if (out) {
        if (*pattern != '/')
            fprintf(out, "%s/", job->work_dir);
        expand(out, pattern, job);
        fclose(out);
    }
    snprintf(path, PATH_MAX, "%s", expanded && size < PATH_MAX ? expanded : "");
    free(expanded);
}
