/* Built twice, with different names and frames, to be loaded in turn at one address. */
#include "common/util.h"
#include "tests/collector/burn.h"

#ifndef WORK
#define WORK alpha_work
#define FRAME 16
#endif

void WORK(double milliseconds);
EXPORTED DISTINCT void WORK(double milliseconds)
{
    volatile char frame[FRAME];
    frame[0] = 1;
    BURN(milliseconds * frame[0]);
}

static thread_local volatile char storage[1 << 18];

void *touch_storage(void *argument);
EXPORTED DISTINCT void *touch_storage(void *argument)
{
    storage[sizeof storage - 1] = 1;
    return argument;
}
