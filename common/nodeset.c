#include "common/nodeset.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/rankset.h"

#define DIGITS "0123456789"
#define DIGITS_MAX 9
#define BRACKETS_MAX 4

struct numbers {
    unsigned long first, last;
    size_t width; /* shorter numbers are padded with zeros */
};

static bool is_index(const char *member)
{
    return member[strspn(member, DIGITS "-/ \t")] == '\0';
}

static size_t take_number(const char **text, unsigned long *number)
{
    *text += strspn(*text, " \t");
    size_t width = strspn(*text, DIGITS);
    *number = strtoul(*text, nullptr, 10);
    *text += width;
    *text += strspn(*text, " \t");
    return width <= DIGITS_MAX ? width : 0;
}

/* Takes the '[' or ',' at *text and the range that follows. */
static bool take_numbers(const char **text, struct numbers *numbers)
{
    ++*text;
    numbers->width = take_number(text, &numbers->first);
    numbers->last = numbers->first;
    if (**text == '-') {
        ++*text;
        if (!take_number(text, &numbers->last))
            return false;
    }
    return numbers->width && numbers->first <= numbers->last && (**text == ',' || **text == ']');
}

int nodeset_check_member(const char *member, struct error *error)
{
    if (strlen(member) >= NODESET_MEMBER_SIZE)
        return error_set(error, "a node list has at most %d characters", NODESET_MEMBER_SIZE - 1);
    if (is_index(member))
        return rankset_check(member, error) ? error_set(error, "write places as in 0 or 0-3") : 0;
    int brackets = 0;
    for (const char *at = member; *at; at++) {
        struct numbers numbers;
        if (*at != '[' && !isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return error_set(error, "a node's name is made of letters, digits, '-', '_' and '.'");
        if (*at != '[')
            continue;
        if (++brackets > BRACKETS_MAX)
            return error_set(error, "a node's name has at most %d pairs of brackets", BRACKETS_MAX);
        while (*at != ']')
            if (!take_numbers(&at, &numbers))
                return error_set(error, "brackets hold numbers and rising ranges, as in n[01-03,07]");
    }
    return 0;
}

/* Whether the first `length` digits of the name are one of the numbers in the brackets. */
static bool brackets_hold(const char *brackets, const char *name, size_t length)
{
    unsigned long number = 0;
    for (size_t i = 0; i < length; i++)
        number = number * 10 + (unsigned long)(name[i] - '0');
    struct numbers numbers;
    while (*brackets != ']' && take_numbers(&brackets, &numbers)) {
        bool spelt_alike = length == numbers.width || (length > numbers.width && name[0] != '0');
        if (spelt_alike && number >= numbers.first && number <= numbers.last)
            return true;
    }
    return false;
}

static bool name_matches(const char *pattern, const char *name)
{
    while (*pattern && *pattern != '[' && tolower((unsigned char)*pattern) == tolower((unsigned char)*name))
        pattern++, name++;
    if (*pattern != '[')
        return (!*pattern && (!*name || *name == '.')) || (*pattern == '.' && !*name);
    const char *closing = strchr(pattern, ']');
    size_t digits = strspn(name, DIGITS);
    for (size_t length = 1; closing && length <= digits && length <= DIGITS_MAX; length++)
        if (brackets_hold(pattern, name, length) && name_matches(closing + 1, name + length))
            return true;
    return false;
}

bool nodeset_contains(const char *set, const char *name, uint32_t index)
{
    if (!*set)
        return true;
    while (*set) {
        char member[NODESET_MEMBER_SIZE];
        size_t length = 0;
        for (bool inside = false; *set && (inside || *set != ',') && length + 1 < sizeof member; set++) {
            inside = *set == '[' || (inside && *set != ']');
            member[length++] = *set;
        }
        member[length] = '\0';
        if (length && (is_index(member) ? rankset_contains(member, index) : name_matches(member, name)))
            return true;
        set += *set == ',';
    }
    return false;
}
