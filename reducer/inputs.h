/* The profiles that a merge reads: once whole but for their details, and again for those. Only a few
 * are open at a time. */
#pragma once

#include <sys/stat.h>

#include "reducer/translate.h"

#define OPEN_INPUTS 8

struct input {
    const char *path;
    struct stat seen; /* when it was first read */
    char *fault;      /* why it is left out, or nullptr */
    size_t ranks_left;
};

struct inputs {
    struct input *list;
    size_t count;
    struct open_input {
        struct input *input;
        struct profile *profile; /* nullptr in a free place */
        struct translation translation;
        uint64_t last_use;
    } open[OPEN_INPUTS];
    uint64_t uses;
};

struct profile *input_read(struct input *input, struct error *error);

/* Whether a newer file has taken its name since input_read. */
bool input_changed(const struct input *input);

/* The details of a rank of the input, in the rows of a builder that already holds the input's whole
 * tree. They last until the next call. */
int inputs_read_rank(struct inputs *inputs, struct input *input, const struct profile_rank *rank,
                     struct builder *builder, struct profile_details *details, struct error *error);
void inputs_close(struct inputs *inputs);
