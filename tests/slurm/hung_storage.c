/* Preloaded, it makes storage hang as a dead file server does, as soon as something is to be synced. */
#include <unistd.h>

int fsync(int)
{
    return pause();
}
