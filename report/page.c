#include "report/page.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/printable.h"

#define WIDTH_DEFAULT 120
#define WIDTH_MIN 40
#define WIDTH_MAX 10000
#define ELLIPSIS "..."

struct page page_open(FILE *out)
{
    struct page page = {.out = out, .width = WIDTH_DEFAULT};
    struct winsize window;
    if (isatty(fileno(out))) {
        const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");
        page.colour = terminal && strcmp(terminal, "dumb") != 0 && !(no_colour && *no_colour);
        page.width = ioctl(fileno(out), TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    }
    const char *columns = getenv("COLUMNS");
    if (columns && strtol(columns, nullptr, 10) > 0)
        page.width = strtoul(columns, nullptr, 10);
    page.width = MIN(MAX(page.width, WIDTH_MIN), WIDTH_MAX);
    return page;
}

void page_put(const struct page *page, enum ink ink, const char *text)
{
    static const char *const codes[] = {
        [INK_BOLD] = "1", [INK_FAINT] = "2", [INK_HOT] = "1;31", [INK_ACCENT] = "36"};
    if (page->colour && ink != INK_PLAIN && *text)
        fprintf(page->out, "\033[%sm%s\033[0m", codes[ink], text);
    else
        fputs(text, page->out);
}

/* Of the character that begins with this byte. Scripts from U+3000 on take two columns. */
static size_t byte_width(char byte)
{
    unsigned char value = (unsigned char)byte;
    return (value & 0xc0) == 0x80 ? 0 : value >= 0xe3 ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += byte_width(*text);
    return width;
}

/* The bytes of the longest start of text that fits. */
static size_t fitting_bytes(const char *text, size_t width)
{
    size_t length = 0;
    for (size_t used = 0; text[length] && (used += byte_width(text[length])) <= width;)
        length++;
    return length;
}

/* A word that is too long, such as a path, stays whole so that it can be copied. */
static size_t line_bytes(const char *text, size_t width)
{
    size_t length = fitting_bytes(text, width);
    if (!text[length])
        return length;
    const char *space = memrchr(text, ' ', length + 1);
    return space && space > text ? (size_t)(space - text) : length + strcspn(text + length, " ");
}

void page_paragraph(const struct page *page, const char *lead, enum ink ink, const char *text)
{
    struct pool *pool = pool_create();
    size_t indent = text_width(lead);
    char *rest = text_clean(pool, text);
    do {
        size_t length = line_bytes(rest, MAX(page->width, indent + WIDTH_MIN / 2) - indent);
        page_put(page, lead[strspn(lead, " ")] ? INK_BOLD : INK_PLAIN, lead);
        page_put(page, ink, pool_printf(pool, "%.*s", (int)length, rest));
        fputc('\n', page->out);
        lead = pool_printf(pool, "%*s", (int)indent, "");
        rest += length + strspn(rest + length, " ");
    } while (*rest);
    pool_free(pool);
}

char *text_clean(struct pool *pool, const char *text)
{
    size_t size = strlen(text) + 1;
    return printable(memcpy(pool_array(pool, size, 1), text, size));
}

char *text_cut(struct pool *pool, const char *text, size_t width)
{
    char *clean = text_clean(pool, text);
    if (text_width(clean) <= width)
        return clean;
    size_t kept = fitting_bytes(clean, MAX(width, strlen(ELLIPSIS)) - strlen(ELLIPSIS));
    return pool_printf(pool, "%.*s" ELLIPSIS, (int)kept, clean);
}

/* Empties each outermost pair of brackets that follows a name, unless the brackets do not match. */
static char *empty_brackets(struct pool *pool, char *name, char open, char close)
{
    char *result = pool_array(pool, strlen(name) + 1, 1), *next = result;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == close && depth)
            depth--;
        if (!depth)
            *next++ = *at;
        if (*at == open && (depth || (at > name && !strchr(" :", at[-1]))))
            depth++;
    }
    return depth ? name : result;
}

/* "ns::Class::method" becomes "Class::method", in each word. Returns whether there was any to drop. */
static bool drop_outer_scopes(char *text)
{
    bool dropped = false;
    for (char *word = text; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        char *first = memmem(word, length, "::", 2), *rest = first ? first + 2 : nullptr;
        if (rest && memmem(rest, length - (size_t)(rest - word), "::", 2)) {
            memmove(word, rest, strlen(rest) + 1);
            dropped = true;
        }
        word += strcspn(word, " ");
    }
    return dropped;
}

/* "libx.so.1+0x10" becomes "libx+0x10". */
static void drop_module_suffix(char *text)
{
    char *address = strstr(text, "+0x"), *dot = strchr(text, '.');
    if (address && dot && dot > text && dot < address)
        memmove(dot, address, strlen(address) + 1);
}

char *text_shorten(struct pool *pool, const char *name, size_t width)
{
    char *text = text_clean(pool, name);
    if (text_width(text) > width)
        text = empty_brackets(pool, text, '(', ')');
    if (text_width(text) > width)
        text = empty_brackets(pool, text, '<', '>');
    while (text_width(text) > width && drop_outer_scopes(text))
        ;
    if (text_width(text) > width)
        drop_module_suffix(text);
    size_t full = text_width(text);
    if (full <= width || width < 2 * strlen(ELLIPSIS))
        return text_cut(pool, text, width);
    size_t room = width - strlen(ELLIPSIS), head = fitting_bytes(text, room / 3);
    const char *tail = text + fitting_bytes(text, full - (room - room / 3) + 1);
    return pool_printf(pool, "%.*s" ELLIPSIS "%s", (int)head, text, tail);
}

char *text_brief(struct pool *pool, const char *name, size_t width)
{
    char *text = empty_brackets(pool, text_clean(pool, name), '(', ')'), *end = strrchr(text, '(');
    bool names_operator = end && end - text >= 8 && !strncmp(end - 8, "operator", 8);
    if (end && end > text && !names_operator && (!strcmp(end, "()") || !strcmp(end, "() const")))
        *end = '\0';
    if (!strncmp(text, "std::", 5))
        text = empty_brackets(pool, text, '<', '>');
    return text_shorten(pool, text, width);
}

const char *text_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}
