/* The events that need no library to be named: perf's generic ones, raw codes, breakpoints and rusage::. */
#pragma once

#include "events/event.h"

/* Takes any letter case, and perf's modifiers :u and :k. */
bool catalogue_find(const char *name, struct event_code *code);

void catalogue_list(event_visitor *visit, void *context);
