/* Prints the plans of common/event_plan.h. What cannot be measured here becomes a note. */
#pragma once

#include <stdio.h>

#include "common/event_list.h"

void plan_sampling(const struct event_list *list, uint32_t max_rate, FILE *out);

/* `counted` is as in struct spec, and is changed. */
void plan_counting(char *counted, FILE *out);
