/* Runs in the signal handler. */
#include "collector/gate.h"

#include "collector/sys.h"

static int occupants; /* negative while exclusive */

bool gate_enter(enum gate_mode mode, enum gate_patience patience)
{
    static const struct timespec nap = {.tv_nsec = 50000}; /* about twice that, with the timer's slack */
    for (unsigned naps = 0; naps < patience * 10U; naps++) {
        int seen = LOAD(&occupants);
        while (mode == GATE_SHARED ? seen >= 0 : seen == 0)
            if (REPLACE(&occupants, &seen, seen + mode))
                return true;
        SYS(nanosleep, &nap);
    }
    return false;
}

void gate_leave(enum gate_mode mode)
{
    __atomic_fetch_sub(&occupants, mode, __ATOMIC_RELEASE);
}
