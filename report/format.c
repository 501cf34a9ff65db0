#include "report/format.h"

#include "common/util.h"
#include "report/choice.h"

static const struct format *const formats[] = {
    &text_format, &csv_format, &json_format, &xml_format, &gcc_format, &html_format,
};

const struct format *format_find(const char *name, struct error *error)
{
    const char *names[ARRAY_SIZE(formats)];
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
        names[i] = formats[i]->name;
    int chosen = choose("format", name, names, ARRAY_SIZE(names), error);
    return chosen < 0 ? nullptr : formats[chosen];
}
