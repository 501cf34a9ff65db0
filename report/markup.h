#pragma once

#include <stdio.h>

/* Writes untrusted text so that it stays text in XML or HTML, inside an element or a quoted attribute. */
void markup_write(FILE *out, const char *text);
