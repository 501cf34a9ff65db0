/* A library that works as it is unloaded, in the way of a C++ object's destructor. */
#include <stdlib.h>

#include "tests/collector/burn.h"

DISTINCT static void marked_work(void)
{
    BURN(200);
}

__attribute__((constructor)) static void construct(void)
{
    atexit(marked_work);
}
