/* OpenMP threads, with the habit that the argument names. */
#include <string.h>

#include "tests/collector/burn.h"

int omp_get_thread_num(void);

static DISTINCT void prepare(void)
{
    BURN(500);
}

static DISTINCT void solve(int milliseconds)
{
    BURN(milliseconds);
}

int main(int argc, char **argv)
{
    const char *habit = argc > 1 ? argv[1] : "";
    if (!strcmp(habit, "serial"))
        prepare();
#pragma omp parallel
    {
        if (!strcmp(habit, "locked")) {
#pragma omp critical
            solve(300);
        } else {
            solve(!strcmp(habit, "uneven") && omp_get_thread_num() ? 150 : 500);
        }
        NO_TAIL_CALL();
    }
    return 0;
}
