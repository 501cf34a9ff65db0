#include "common/printable.h"

#include <stddef.h>
#include <stdint.h>

static bool is_harmless(uint32_t code)
{
    return code >= 0xa0 && code <= 0x10ffff && !(code >= 0x2028 && code <= 0x202e) &&
           !(code >= 0x2066 && code <= 0x2069) && !(code >= 0xd800 && code <= 0xdfff) && code != 0xfffe &&
           code != 0xffff;
}

/* The length of the harmless character at text, or 0. Not mbrtowc: the locale is not ours to choose. */
static size_t harmless_length(const unsigned char *text)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f;
    if (*text < 0xc0 || *text > 0xf4)
        return 0;
    size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t code = *text & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= lowest[length] && is_harmless(code) ? length : 0;
}

char *printable(char *text)
{
    for (unsigned char *next = (unsigned char *)text; *next;) {
        size_t length = harmless_length(next);
        if (length)
            next += length;
        else
            *next++ = '?';
    }
    return text;
}
