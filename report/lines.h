/* Amounts by source line. A line's inclusive amount takes in the calls that are made on it. */
#pragma once

#include "report/scope.h"

struct line {
    const char *file;
    uint32_t line;     /* 0 for all of a function's code that has no line */
    uint32_t function; /* of several on one line, the first */
    const struct tally *tally;
};

struct lines {
    struct line *lines;
    size_t count;
};

/* Those that the selection reached in the wanted functions, in no order. */
int lines_of(struct scope *scope, struct lines *lines);

/* All lines of the wanted functions, without their tallies, and the grouping whose groups they are. */
struct grouping lines_grouping(struct scope *scope, struct lines *lines);

/* The text that the profile keeps of a line, or nullptr. */
const struct profile_source *source_find(const struct profile *profile, const char *file, uint32_t line);

/* The same with its tabs expanded, or nullptr. */
const char *source_text(struct pool *pool, const struct profile *profile, const char *file, uint32_t line);
