/* What the I/O probe and the reports must agree on: how the probe's ledgers name files and call paths. */
#pragma once

#include <stdint.h>

/* An entry for each file. With a number N, each run of IO_DIGIT in the name stands for N - 1. */
#define IO_FILES "io_files"
/* The same columns for the files that have no entry of their own. A name is a pattern. */
#define IO_GROUPS "io_groups"
/* Times by thread, the pattern of a file's name, and as the number the hash of a call path. */
#define IO_PLACES "io_places"

#define IO_DIGIT '#'

/* A read or write of fewer bytes costs about as much as one of this many. */
#define IO_TINY 1024

static inline bool io_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Copies a name with a '*' for each number in it, and returns the copy's end. `pattern` may be `name`. */
static inline char *io_pattern(char *pattern, const char *name)
{
    for (bool in_number = false; *name; name++) {
        bool is_number = io_is_digit(*name) || *name == IO_DIGIT || *name == '*';
        if (!is_number || !in_number)
            *pattern++ = is_number ? '*' : *name;
        in_number = is_number;
    }
    *pattern = '\0';
    return pattern;
}

/* Takes in a call path's next address, from the innermost outwards. The hash starts as 0. */
static inline uint64_t io_hash_frame(uint64_t hash, uint64_t address)
{
    hash = (hash ^ address) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}
