/* PAPI's derived presets as weighted sums, which add up over call paths, threads and ranks. */
#pragma once

#include <stddef.h>

/* From PAPI_event_info_t's `derived` and `postfix`, for `count` native events (at most EVENT_TERMS_MAX).
 * Fails unless the weights are whole and some are not 0. */
bool linear_weights(const char *derived, const char *postfix, size_t count, int *weights);
