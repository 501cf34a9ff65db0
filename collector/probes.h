/* The collector's side of probe.h: tells the probes that are loaded what happens. */
#pragma once

#include "collector/probe.h"

/* Ends in nullptr. */
extern const struct probe *probes[];

/* Finds them, and notes their analyses in the arena. */
void probes_init(void);

#define TELL_PROBES(event, ...)                                                                              \
    for (const struct probe **probe = probes; *probe; probe++)                                               \
        if ((*probe)->event)                                                                                 \
    (*probe)->event(__VA_ARGS__)
