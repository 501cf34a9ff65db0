/* An event is available only once it has started, whatever PAPI's tables say. */
#pragma once

#include "events/event.h"

enum event_use { EVENT_COUNTED, EVENT_SAMPLED };

/* Starts it in this process as the collector would, and stops it again. Errors are as event_find's. */
int event_try(const struct event *event, enum event_use use, struct error *error);
