/* Another tool's wrapper, which like most has no version. */
#include <stdio.h>
#include <unistd.h>

int unlink(const char *path)
{
    return printf("the tool kept %s\n", path) < 0 ? -1 : 0;
}
