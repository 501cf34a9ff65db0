/* PAPI's presets and native events: papi.c, or no_papi.c in a build without it. */
#pragma once

#include "events/event.h"

int papi_find(const char *name, struct event *event, struct error *error);

/* Presets include those that this processor lacks. Of a native event with unit masks, each is listed. These
 * fail when PAPI cannot be used. */
int papi_list_presets(event_visitor *visit, void *context, struct error *error);
int papi_list_native(event_visitor *visit, void *context, struct error *error);
