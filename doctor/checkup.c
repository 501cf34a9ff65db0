#include "doctor/checkup.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/printable.h"
#include "common/util.h"
#include "job/scheduler.h"

static const char *const grade_names[] = {"ok", "warning", "FAULT"};

static bool say_the_same(const struct note *a, const struct note *b)
{
    return a->grade == b->grade && strcmp(a->check, b->check) == 0 && strcmp(a->text, b->text) == 0;
}

void checkup_add(struct checkup *checkup, struct note note, const char *node)
{
    struct note **place = &checkup->notes, **after_kin = nullptr;
    for (; *place; place = &(*place)->next) {
        if (!node || !(*place)->nodes || strcmp((*place)->check, note.check) != 0)
            continue;
        if (say_the_same(*place, &note)) {
            (*place)->nodes = pool_printf(checkup->pool, "%s,%s", (*place)->nodes, node);
            (*place)->node_count++;
            return;
        }
        after_kin = &(*place)->next;
    }
    place = after_kin ? after_kin : place;
    note.nodes = node;
    note.node_count = 1;
    note.next = *place;
    *place = POOL_NEW(checkup->pool, struct note, 1);
    **place = note;
}

__attribute__((format(printf, 3, 0))) static void add_own(struct checkup *checkup, enum grade grade,
                                                          const char *format, va_list arguments)
{
    char *kept = pool_vprintf(checkup->pool, format, arguments), *remedy = strrchr(kept, '\n');
    if (remedy)
        *remedy++ = '\0';
    struct note note = {.grade = grade,
                        .check = checkup->check,
                        .text = printable(kept),
                        .remedy = remedy ? printable(remedy) : ""};
    checkup_add(checkup, note, nullptr);
}

#define DEFINE_NOTE(function, grade)                                                                         \
    void function(struct checkup *checkup, const char *format, ...)                                          \
    {                                                                                                        \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        add_own(checkup, grade, format, arguments);                                                          \
        va_end(arguments);                                                                                   \
    }
DEFINE_NOTE(note_ok, GRADE_OK)
DEFINE_NOTE(note_warning, GRADE_WARNING)
DEFINE_NOTE(note_fault, GRADE_FAULT)

bool checkup_open_to_all(struct checkup *checkup, const char *path, unsigned right)
{
    char part[PATH_MAX];
    struct stat status;
    /* What a user has installed is for that user alone. */
    if (!realpath(path, part) || stat(part, &status) || status.st_uid != 0)
        return true;
    for (; strcmp(part, "/") != 0 && !stat(part, &status); path_parent(part, part), right = S_IXOTH)
        if ((status.st_mode & right) != right) {
            note_fault(checkup, "users cannot use %s, since %s has mode %o\nchmod o+%s%s %s", path, part,
                       status.st_mode & ALLPERMS, right & S_IROTH ? "r" : "", right & S_IXOTH ? "x" : "",
                       part);
            return false;
        }
    return true;
}

int checkup_run(struct pool *pool, const char *const *argv, unsigned seconds, char **said)
{
    struct process_output output;
    struct error error = {""};
    int status = scheduler_run(argv, seconds, &output, &error);
    if (status == 0)
        *said = pool_printf(pool, "%s", output.out);
    else
        *said = pool_printf(pool, "%s", status > 0 ? output.err : error.text);
    if (status)
        *strchrnul(*said, '\n') = '\0';
    process_output_free(&output);
    return status;
}

size_t checkup_count(const struct checkup *checkup, enum grade grade)
{
    size_t count = 0;
    for (const struct note *note = checkup->notes; note; note = note->next)
        count += note->grade == grade;
    return count;
}

void checkup_print(const struct checkup *checkup, size_t node_count, FILE *out)
{
    bool on_nodes = false;
    for (const struct note *note = checkup->notes; note; note = note->next) {
        if (note->nodes && !on_nodes)
            fprintf(out, "\nOn %zu node%s:\n", node_count, node_count == 1 ? "" : "s");
        on_nodes = note->nodes;
        fprintf(out, "%-8s %-13s", grade_names[note->grade], note->check);
        if (on_nodes && note->node_count < node_count) {
            /* The nodes to mend are named; of the others, a number will do. */
            if (note->grade == GRADE_OK && note->node_count > 4)
                fprintf(out, "[%zu nodes] ", note->node_count);
            else
                fprintf(out, "[%s] ", note->nodes);
        }
        fprintf(out, "%s\n", note->text);
        if (note->remedy[0])
            fprintf(out, "%22sto mend: %s\n", "", note->remedy);
    }
    size_t faults = checkup_count(checkup, GRADE_FAULT), warnings = checkup_count(checkup, GRADE_WARNING);
    fprintf(out, "\n%zu fault%s, %zu warning%s.\n", faults, faults == 1 ? "" : "s", warnings,
            warnings == 1 ? "" : "s");
}

void checkup_write_lines(const struct checkup *checkup, FILE *out)
{
    for (const struct note *note = checkup->notes; note; note = note->next)
        fprintf(out, "%s\t%s\t%s\t%s\n", grade_names[note->grade], note->check, note->text, note->remedy);
}

/* A site's prologue and epilogue may add lines of their own. */
size_t checkup_read_lines(struct checkup *checkup, char *lines, const char *node)
{
    size_t count = 0;
    for (char *line; (line = strsep(&lines, "\n"));) {
        char *name = strsep(&line, "\t"), *check = strsep(&line, "\t"), *text = strsep(&line, "\t");
        for (size_t grade = 0; line && grade < ARRAY_SIZE(grade_names); grade++)
            if (strcmp(name, grade_names[grade]) == 0) {
                struct note note = {.grade = grade,
                                    .check = printable(check),
                                    .text = printable(text),
                                    .remedy = printable(line)};
                checkup_add(checkup, note, node);
                count++;
            }
    }
    return count;
}
