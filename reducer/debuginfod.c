#include "reducer/debuginfod.h"

#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

char *debuginfod_fetch(const char *build_id, enum debuginfod_file kind)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return NULL;
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*end)(void *client) = dlsym(library, "debuginfod_end");
    /* A length of 0 says that the id is hexadecimal text. */
    int (*find)(void *client, const char *id, int length, char **path) = dlsym(
        library, kind == DEBUGINFOD_BINARY ? "debuginfod_find_executable" : "debuginfod_find_debuginfo");
    char *path = NULL;
    void *client = begin && end && find ? begin() : NULL;
    if (client) {
        int fd = find(client, build_id, 0, &path);
        if (fd >= 0)
            close(fd);
        end(client);
    }
    dlclose(library);
    return path;
}
