#pragma once

#include "common/raw.h"

/* Turns the memory analysis's amounts, if there are any, from their form in heap_format.h into results. */
void fold_heap(struct raw *raw);
