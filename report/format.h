/* Writes tables as text, CSV, JSON, XML or compiler notes. A format is one file in formats/ and one row in
 * format.c. */
#pragma once

#include <stdio.h>

#include "common/error.h"
#include "report/page.h"
#include "report/table.h"

struct format {
    const char *name;
    bool for_people; /* who get the top rows unless they ask for more */
    /* Fails only when the table does not suit the format; the caller checks the stream. */
    int (*write)(const struct table *table, const struct page *page, struct error *error);
};

extern const struct format text_format, csv_format, json_format, xml_format, gcc_format, html_format;

const struct format *format_find(const char *name, struct error *error);
