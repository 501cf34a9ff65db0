/* Traps on every floating-point exception, as -ffpe-trap can, and does none of that arithmetic itself. */
#include <fenv.h>
#include <unistd.h>

#include "include/rankprof.h"

int main(void)
{
    feenableexcept(FE_ALL_EXCEPT);
    usleep(20'000);
    rankprof_pause();
    usleep(1000);
    rankprof_resume();
    return fetestexcept(FE_ALL_EXCEPT);
}
