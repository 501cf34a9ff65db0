#include "common/formula.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/event_list.h"

#define UNIT_NAME(constant, name) name,
const char *const formula_unit_names[FORMULA_UNIT_COUNT] = {FORMULA_UNITS(UNIT_NAME)};

enum formula_unit formula_unit_named(const char *name)
{
    enum formula_unit unit = 0;
    while (unit < FORMULA_UNIT_COUNT && strcasecmp(name, formula_unit_names[unit]) != 0)
        unit++;
    return unit;
}

bool formula_name_is_event(const char *name)
{
    return strcmp(name, FORMULA_CPU_TIME) != 0 && strcmp(name, FORMULA_ELAPSED) != 0;
}

struct reader {
    const char *at;
    formula_operand *operand;
    void *context;
    struct error *error;
    bool failed;
};

static double expect(struct reader *reader, const char *what)
{
    if (!reader->failed && *reader->at)
        error_set(reader->error, "%s should stand at '%.20s'", what, reader->at);
    else if (!reader->failed)
        error_set(reader->error, "%s is missing at its end", what);
    reader->failed = true;
    return NAN;
}

/* Returns the one of the symbols that comes next, or 0. */
static char take(struct reader *reader, const char *symbols)
{
    reader->at += strspn(reader->at, " \t");
    return !reader->failed && *reader->at && strchr(symbols, *reader->at) ? *reader->at++ : '\0';
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.:", text[length])) ||
           (text[length] == '-' && isalpha((unsigned char)text[length + 1])))
        length++;
    return length;
}

static double read_name(struct reader *reader, size_t length)
{
    char name[EVENT_NAME_SIZE + 1];
    snprintf(name, sizeof name, "%.*s", (int)length, reader->at);
    reader->at += length;
    reader->failed = event_check_name(name, reader->error) < 0;
    /* perf's names hold hyphens and PAPI's never do, so this can only be meant as a difference. */
    if (!reader->failed && strncasecmp(name, "PAPI_", 5) == 0 && strchr(name, '-'))
        reader->failed = error_set(reader->error, "put spaces around the '-' in '%s'", name) < 0;
    return reader->operand && !reader->failed ? reader->operand(reader->context, name) : NAN;
}

static double read_sum(struct reader *reader);

static double read_factor(struct reader *reader)
{
    char opening = take(reader, "([-");
    if (reader->failed)
        return NAN;
    if (opening == '-')
        return -read_factor(reader);
    if (opening) {
        double value = opening == '(' ? read_sum(reader) : read_name(reader, strcspn(reader->at, "]"));
        return take(reader, opening == '(' ? ")" : "]") ? value
                                                        : expect(reader, opening == '(' ? "')'" : "']'");
    }
    if (isalpha((unsigned char)*reader->at))
        return read_name(reader, name_length(reader->at));
    if (!isdigit((unsigned char)*reader->at))
        return expect(reader, "an event, a number or '('");
    char *end;
    double number = strtod(reader->at, &end);
    reader->at = end;
    return number;
}

static double read_product(struct reader *reader)
{
    double value = read_factor(reader);
    for (char symbol; (symbol = take(reader, "*/"));) {
        double factor = read_factor(reader);
        value = symbol == '*' ? value * factor : factor != 0 ? value / factor : NAN;
    }
    return value;
}

static double read_sum(struct reader *reader)
{
    double value = read_product(reader);
    for (char symbol; (symbol = take(reader, "+-"));)
        value += symbol == '+' ? read_product(reader) : -read_product(reader);
    return value;
}

int formula_evaluate(const char *text, formula_operand *operand, void *context, double *value,
                     struct error *error)
{
    /* This also bounds the recursion. */
    if (strlen(text) > FORMULA_LENGTH_MAX)
        return error_set(error, "a formula has at most %d characters", FORMULA_LENGTH_MAX);
    struct reader reader = {text, operand, context, error, false};
    double result = read_sum(&reader);
    if (*reader.at)
        expect(&reader, "one of + - * /");
    if (reader.failed)
        return -1;
    *value = isfinite(result) ? result : NAN;
    return 0;
}
