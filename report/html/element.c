#include "report/html/element.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/html/payload.h"
#include "report/markup.h"

#define TEXT_BYTES_MIN 500
/* The most that the tags take, and each byte of the name in them. */
#define TAG_BYTES 80
#define ESCAPE_BYTES 6

struct limits {
    size_t rows, text_bytes;
};

/* Returns false when there is nothing more to give up. */
static bool tighten(struct limits *limits, double fitting_share)
{
    bool can = limits->rows || limits->text_bytes > TEXT_BYTES_MIN;
    limits->rows = (size_t)(0.9 * fitting_share * (double)limits->rows);
    limits->text_bytes = MAX(limits->text_bytes / 2, TEXT_BYTES_MIN);
    return can;
}

/* Returns text to free(), or nullptr. */
static char *encode(const struct element *element, struct limits limits, size_t *size)
{
    char *text = nullptr;
    FILE *buffer = open_memstream(&text, size);
    if (!buffer)
        return nullptr;
    struct pool *pool = pool_create();
    struct table record = *element->fixed;
    record.pool = pool;
    record.parts = nullptr;
    record.part_count = 0;
    for (size_t i = 0; i < element->fixed->part_count; i++)
        table_attach(&record, element->fixed->parts[i]);
    element->attach(element->subject, limits.rows, &record);
    payload_write(&record, limits.text_bytes, buffer);
    pool_free(pool);
    if (fclose(buffer) == 0)
        return text;
    free(text);
    return nullptr;
}

static void write_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " data-%s=\"", name);
    markup_write(out, value);
    fputc('"', out);
}

int element_write(const struct element *element, size_t *bytes, FILE *out, struct error *error)
{
    struct limits limits = {element->rows, PAYLOAD_TEXT_MAX};
    size_t size, tag = TAG_BYTES + ESCAPE_BYTES * strlen(element->name);
    char *text;
    while ((text = encode(element, limits, &size)) && size + tag > *bytes &&
           tighten(&limits, (double)*bytes / (double)(size + tag)))
        free(text);
    if (!text)
        return error_errno(error, "cannot make the page");
    fputs("<script type=\"application/json\"", out);
    write_attribute(out, element->kind, element->name);
    fprintf(out, " data-of=\"%u\"", element->step);
    fprintf(out, ">%s</script>\n", text);
    free(text);
    *bytes = size + tag;
    return 0;
}
