/* For spec.c: the items of a profile that name events, timers and counter sets. */
#pragma once

#include "common/spec.h"

/* `value` is what follows "counters=", or nullptr. */
int spec_add_counter_sets(struct spec *spec, const char *value, struct error *error);

/* `item` holds an '@'. */
int spec_add_event(struct spec *spec, const char *item, struct error *error);

/* The analysis that a name such as WALLCLOCK stands for, or 0. */
unsigned spec_timer_named(const char *name);
