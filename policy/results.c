#include "policy/results.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH_MAX 10
#define NAME_LENGTH_MAX 128

struct builder {
    char text[PATH_MAX];
    size_t length; /* goes on counting past the end */
    bool names_element;
};

static void put(struct builder *path, char symbol)
{
    if (path->length < sizeof path->text - 1)
        path->text[path->length] = symbol;
    path->length++;
}

static void put_text(struct builder *path, const char *text)
{
    for (; *text; text++)
        put(path, *text);
}

/* A name stays within one component of the path, and cannot make it "." or "..". */
static void put_name(struct builder *path, const char *name, size_t width)
{
    size_t length = strnlen(name, NAME_LENGTH_MAX);
    for (; isdigit((unsigned char)*name) && width > length; width--)
        put(path, '0');
    bool only_dots = !name[strspn(name, ".")];
    for (size_t i = 0; i < length; i++)
        put(path, only_dots || name[i] == '/' || iscntrl((unsigned char)name[i]) ? '_' : name[i]);
    if (!length)
        put(path, '_');
}

static const char *name_for(char letter, const struct results_names *names)
{
    switch (letter) {
    case 'j':
        return names->job_id;
    case 'A':
        return names->array_id ? names->array_id : names->job_id;
    case 'a':
        return names->array_id ? names->array_element : "0";
    case 'x':
        return names->job_name ? names->job_name : "";
    case 'u':
        return names->user;
    default:
        return nullptr;
    }
}

/* As in Slurm, %4a pads with zeros, %% is one %, and any other % stays as it is. */
static void expand(struct builder *path, const char *pattern, const struct results_names *names)
{
    for (const char *at = pattern; *at; at++) {
        size_t digits = *at == '%' ? strspn(at + 1, "0123456789") : 0;
        const char *name = *at == '%' ? name_for(at[1 + digits], names) : nullptr;
        if (name) {
            unsigned long width = digits ? strtoul(at + 1, nullptr, 10) : 0;
            put_name(path, name, width < WIDTH_MAX ? width : WIDTH_MAX);
            at += 1 + digits;
            path->names_element |= *at == 'a' || *at == 'j';
        } else {
            put(path, *at);
            at += at[0] == '%' && at[1] == '%';
        }
    }
}

static void begin(struct builder *path, const char *pattern, const struct results_names *names)
{
    if (names->home && pattern[0] == '~' && (!pattern[1] || pattern[1] == '/')) {
        put_text(path, names->home);
        pattern++;
    } else if (pattern[0] != '/') {
        put_text(path, strcmp(names->work_dir, "/") == 0 ? "" : names->work_dir);
        put(path, '/');
    }
    expand(path, pattern, names);
    while (path->length && path->length < sizeof path->text && path->text[path->length - 1] == '/')
        path->text[--path->length] = '\0';
}

int policy_results_folder(const struct policy *policy, const struct spec *spec,
                          const struct results_names *names, char path[PATH_MAX], bool *in_array,
                          struct error *error)
{
    struct builder built = {};
    begin(&built, spec->out[0] ? spec->out : policy ? policy->results : "", names);
    if (!spec->out[0]) {
        expand(&built, "/rankprof-%A", names);
        built.names_element = false;
    }
    bool nested = names->array_id && !built.names_element;
    if (nested)
        expand(&built, "/%a", names);
    if (!built.length)
        put(&built, '/');
    if (built.length >= sizeof built.text)
        return error_set(error, "the results folder %.80s... is longer than %d bytes", built.text,
                         PATH_MAX - 1);
    memcpy(path, built.text, built.length + 1);
    if (in_array)
        *in_array = nested;
    return 0;
}
