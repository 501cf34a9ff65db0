/* Where text for people goes, and how wide and colourful it may be. */
#pragma once

#include <stddef.h>
#include <stdio.h>

#include "report/pool.h"

/* Files and job output are read in many places, so they do not depend on this process's terminal. */
#define FILE_WIDTH 110

struct page {
    FILE *out;
    size_t width;
    bool colour;
};

enum ink { INK_PLAIN, INK_BOLD, INK_FAINT, INK_HOT, INK_ACCENT };

/* A terminal's own width and colour, heeding COLUMNS and NO_COLOR; for anything else, a fixed width. */
struct page page_open(FILE *out);

/* The text must be printable already. */
void page_put(const struct page *page, enum ink ink, const char *text);

/* Writes `lead` and then untrusted text, broken at spaces, with further lines indented under the first. */
void page_paragraph(const struct page *page, const char *lead, enum ink ink, const char *text);

/* A printable copy. */
char *text_clean(struct pool *pool, const char *text);

/* In terminal columns, of printable text. */
size_t text_width(const char *text);

/* Printable text cut to `width` at its end. */
char *text_cut(struct pool *pool, const char *text, size_t width);

/* A printable name that fits `width`. A C++ name loses its parameters, template arguments and outer scopes in
 * turn; what is still too long loses its middle. */
char *text_shorten(struct pool *pool, const char *name, size_t width);

/* The same for a sentence, where it never has parameters, nor the standard library's template arguments. */
char *text_brief(struct pool *pool, const char *name, size_t width);

/* What follows the last '/'. */
const char *text_basename(const char *path);
