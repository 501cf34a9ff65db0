/* The least program with marked work, for building in unusual ways. */
#include <stdio.h>

#include "tests/collector/burn.h"

DISTINCT static void marked_work(void)
{
    BURN(200);
}

int main(void)
{
    marked_work();
    puts("done");
    return 0;
}
