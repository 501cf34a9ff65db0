#include "common/rankset.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct range {
    uint32_t first, last, stride;
};

static bool take_symbol(const char **text, char symbol)
{
    *text += strspn(*text, " \t");
    if (**text != symbol)
        return false;
    ++*text;
    return true;
}

static bool take_number(const char **text, uint32_t *number)
{
    *text += strspn(*text, " \t");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value <= RANK_MAX;
}

/* Returns what is wrong with the range at *text, or nullptr. */
static const char *take_range(const char **text, struct range *range)
{
    static const char *const no_rank = "a rank is a number from 0 to 2147483647";
    if (!take_number(text, &range->first))
        return no_rank;
    range->last = range->first;
    range->stride = 1;
    if (!take_symbol(text, '-'))
        return nullptr;
    if (!take_number(text, &range->last))
        return no_rank;
    if (range->last < range->first)
        return "a range runs from low to high";
    if (take_symbol(text, '/') && (!take_number(text, &range->stride) || range->stride == 0))
        return "a stride is a number from 1 up";
    return nullptr;
}

int rankset_check(const char *set, struct error *error)
{
    const char *rest = set;
    const char *fault;
    struct range range;
    do
        fault = take_range(&rest, &range);
    while (!fault && take_symbol(&rest, ','));
    if (!fault && !take_symbol(&rest, '\0'))
        fault = "write ranks as in 0-3,7 or 0-1023/64";
    return fault ? error_set(error, "'%.80s' is not a set of ranks: %s", set, fault) : 0;
}

bool rankset_contains(const char *set, uint32_t rank)
{
    if (!set || !*set)
        return true;
    struct range range;
    do {
        if (take_range(&set, &range))
            return false;
        if (rank >= range.first && rank <= range.last && (rank - range.first) % range.stride == 0)
            return true;
    } while (take_symbol(&set, ','));
    return false;
}

void rankset_format(char *text, size_t size, const uint32_t *ranks, size_t count)
{
    size_t length = 0;
    text[0] = '\0';
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;
        char range[32];
        size_t added = (size_t)snprintf(range, sizeof range, last > first ? "%s%u-%u" : "%s%u",
                                        first ? "," : "", ranks[first], ranks[last]);
        bool more = last + 1 < count;
        if (length + added + (more ? sizeof "..." : 1) > size) {
            memcpy(text + length, "...", sizeof "...");
            return;
        }
        memcpy(text + length, range, added + 1);
        length += added;
    }
}
