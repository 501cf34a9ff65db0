#include "report/markup.h"

#include "report/page.h"

void markup_write(FILE *out, const char *text)
{
    static const char *const entities[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;", ['\''] = "&#39;"};
    struct pool *pool = pool_create();
    for (const char *next = text_clean(pool, text); *next; next++)
        if (entities[(unsigned char)*next])
            fputs_unlocked(entities[(unsigned char)*next], out);
        else
            putc_unlocked(*next, out);
    pool_free(pool);
}
