/* Each program here plays the scene that its argument names. A scene prints what it did to each file, as the
 * calls' own results tell it: "NAME BYTES_READ BYTES_WRITTEN CALLS". */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct tally {
    long read, written, calls;
};

static inline long checked(long result, int line)
{
    if (result < 0) {
        fprintf(stderr, "line %d: %m\n", line);
        exit(1);
    }
    return result;
}

#define MUST(call) checked(call, __LINE__)
#define HOLDS(condition) MUST((condition) ? 0 : -1)
#define CALL(tally, call) ((tally).calls++, MUST(call))
#define READ(tally, call) ((tally).read += CALL(tally, call))
#define WROTE(tally, call) ((tally).written += CALL(tally, call))

static inline int create(struct tally *tally, const char *name)
{
    return (int)CALL(*tally, open(name, O_RDWR | O_CREAT | O_TRUNC, 0600));
}

static inline void tell(const char *name, struct tally tally)
{
    dprintf(1, "%s %ld %ld %ld\n", name, tally.read, tally.written, tally.calls);
}

struct scene {
    const char *name;
    void (*play)(void);
};

/* `scenes` ends in {}. */
static inline int play(const struct scene *scenes, const char *name)
{
    for (; scenes->name; scenes++)
        if (name && strcmp(scenes->name, name) == 0) {
            scenes->play();
            return 0;
        }
    return 2;
}
