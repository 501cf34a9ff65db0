#include "common/nearest.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define LENGTH_MAX 63

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char edits[LENGTH_MAX + 1][LENGTH_MAX + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }
            int best = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = MIN(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    return edits[a_length][b_length];
}

void nearest_consider(struct nearest *nearest, const char *name)
{
    size_t typed_length = strlen(nearest->typed), length = strlen(name);
    if (!typed_length || typed_length > LENGTH_MAX || length > LENGTH_MAX)
        return;
    size_t distance = edit_distance(nearest->typed, typed_length, name, length);
    bool abbreviates = typed_length >= 3 && !strncasecmp(nearest->typed, name, typed_length);
    if (abbreviates)
        distance = MIN(distance, 1);
    if (distance > (MAX(typed_length, length) + 2) / 3 || (nearest->name && distance >= nearest->distance))
        return;
    nearest->name = name;
    nearest->distance = distance;
}
