/* libconfuse 3.3 miscounts lines after a comment, takes none inside a list, silently accepts a file
 * that ends inside a string or a section, and fills in ${NAME} from the environment, which in srun is
 * the user's. One pass over the text before it sees to all four. */
#include "policy/conf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/nearest.h"
#include "common/printable.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0" /* as pasted from a web page */

char *conf_read(int fd, const char *path, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_size > CONF_SIZE_MAX) {
        error_set(error, "%s is not a regular file of at most %d bytes", path, CONF_SIZE_MAX);
        return nullptr;
    }
    char *text = calloc(1, (size_t)status.st_size + 1);
    ssize_t length = text ? read(fd, text, (size_t)status.st_size) : -1;
    if (length < 0)
        error_errno(error, "cannot read %s", path);
    else if (memchr(text, '\0', (size_t)length))
        error_set(error, "%s:1: this is UTF-16 or not text at all; save it as UTF-8", path);
    else
        return text;
    free(text);
    return nullptr;
}

static char *blank(char *from, const char *to)
{
    for (; from < to; from++)
        if (*from != '\n')
            *from = ' ';
    return from;
}

/* Returns the closing quote, or where the line or the text ends without one. */
static char *string_end(char *opening)
{
    char *at = opening + 1;
    for (; *at && *at != *opening && *at != '\n'; at++)
        if (*at == '\\' && at[1])
            at++;
    return at;
}

/* Blanks out comments. Returns nullptr, or what is wrong at *where. */
static const char *prepare(char *text, const char **where)
{
    const char *outer_brace = nullptr, *equals = nullptr;
    int depth = 0;
    for (char *at = text; *at;) {
        *where = at;
        bool starts_word = at == text || strchr(" \t\r\n{},\"'", at[-1]);
        if (*at == '#' || (starts_word && strncmp(at, "//", 2) == 0)) {
            at = blank(at, strchrnul(at, '\n'));
        } else if (starts_word && strncmp(at, "/*", 2) == 0) {
            const char *end = strstr(at + 2, "*/");
            if (!end)
                return "this comment is never closed";
            at = blank(at, end + 2);
        } else if (*at == '"' || *at == '\'') {
            char *end = string_end(at);
            if (*end != *at)
                return "this line lacks a closing quote";
            at = end + 1;
            equals = nullptr;
        } else if (strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0) {
            at = blank(at, at + strlen(NO_BREAK_SPACE));
        } else if (isspace((unsigned char)*at)) {
            at++;
        } else if (equals && *at != '{' && memchr(equals, '\n', (size_t)(at - equals))) {
            *where = equals;
            return "this key has no value";
        } else if (*at == '*' || (unsigned char)*at > 127) {
            return "put a value with '*' or accents in plain double quotes, as in \"n*\"";
        } else {
            equals = *at == '=' ? at : nullptr;
            if (*at == '{' && depth++ == 0)
                outer_brace = at;
            depth -= *at++ == '}';
        }
    }
    if ((*where = strstr(text, "${")))
        return "${...} is not allowed: the environment has no say in this file";
    *where = outer_brace;
    return depth > 0 ? "this '{' is never closed" : nullptr;
}

static int line_of(const char *text, const char *where)
{
    int line = 1;
    for (; text < where; text++)
        line += *text == '\n';
    return line;
}

/* libconfuse's error function takes no context. */
static struct {
    const char *path;
    struct error *error;
    bool reported;
} current;

static void suggest_key(cfg_t *section, const char *typed, struct error *cause)
{
    struct nearest nearest = {.typed = typed};
    for (unsigned i = 0; i < cfg_num(section); i++)
        nearest_consider(&nearest, cfg_getnopt(section, i)->name);
    if (nearest.name)
        error_set(cause, "unknown key '%s'; did you mean '%s'?", typed, nearest.name);
    else
        error_set(cause, "unknown key '%.80s'", typed);
}

__attribute__((format(printf, 2, 0))) static void report(cfg_t *section, const char *format,
                                                         va_list arguments)
{
    struct error cause;
    if (current.reported)
        return;
    current.reported = true;
    if (strcmp(format, "no such option '%s'") == 0)
        suggest_key(section, va_arg(arguments, const char *), &cause);
    else
        vsnprintf(cause.text, sizeof cause.text, format, arguments);
    error_set(current.error, "%s:%d: %s", current.path, section->line, printable(cause.text));
}

cfg_t *conf_parse(cfg_opt_t *options, char *text, const char *path, struct error *error)
{
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    /* With carriage returns alone, the first comment would take the whole file. One before a newline
     * would keep a backslash from continuing the line. */
    char *end = text;
    for (const char *at = text; *at; at++)
        if (*at != '\r' || at[1] != '\n')
            *end++ = *at == '\r' ? '\n' : *at;
    *end = '\0';
    const char *where;
    const char *fault = prepare(text, &where);
    if (fault) {
        error_set(error, "%s:%d: %s", path, line_of(text, where), fault);
        return nullptr;
    }
    cfg_t *file = cfg_init(options, CFGF_NOCASE);
    if (!file) {
        error_errno(error, "cannot parse %s", path);
        return nullptr;
    }
    current.path = path;
    current.error = error;
    current.reported = false;
    cfg_set_error_function(file, report);
    if (cfg_parse_buf(file, text) == CFG_SUCCESS && !current.reported)
        return file;
    if (!current.reported)
        error_set(error, "cannot parse %s", path);
    cfg_free(file);
    return nullptr;
}
