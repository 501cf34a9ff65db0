#include "reducer/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <unistd.h>

/* A length of 0 says that the id is hexadecimal text. */
typedef int find_file(void *client, const char *id, int length, char **path);
typedef int find_source(void *client, const char *id, int length, const char *source, char **path);

static char *fetch(const char *function, const char *build_id, const char *source, struct error *error)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
    if (!library) {
        error_set(error, "DEBUGINFOD_URLS is set, but its servers cannot be asked: %s", dlerror());
        return nullptr;
    }
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*end)(void *client) = dlsym(library, "debuginfod_end");
    void *find = dlsym(library, function), *client = begin && end && find ? begin() : nullptr;
    char *path = nullptr;
    int result = -ENOSYS;
    if (client) {
        result = source ? ((find_source *)find)(client, build_id, 0, source, &path)
                        : ((find_file *)find)(client, build_id, 0, &path);
        end(client);
    }
    dlclose(library);
    error->text[0] = '\0';
    errno = -result;
    if (result >= 0)
        close(result);
    else if (errno != ENOENT)
        error_errno(error, "a server in DEBUGINFOD_URLS could not be asked");
    return path;
}

char *debuginfod_debug_file(const char *build_id, struct error *error)
{
    return fetch("debuginfod_find_debuginfo", build_id, nullptr, error);
}

char *debuginfod_binary(const char *build_id, struct error *error)
{
    return fetch("debuginfod_find_executable", build_id, nullptr, error);
}

char *debuginfod_source(const char *build_id, const char *path, struct error *error)
{
    return fetch("debuginfod_find_source", build_id, path, error);
}
