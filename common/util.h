/* Small macros that every folder uses. */
#pragma once

#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NS_PER_SECOND UINT64_C(1000000000)

/* All else is built with hidden visibility. */
#define EXPORTED __attribute__((visibility("default")))
