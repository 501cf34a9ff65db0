#include "collector/io/names.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "collector/sys.h"

/* Leaves room for a slash, a star and the end. */
#define LENGTH_MAX (RAW_PATH_SIZE - 3)

static struct name *spares[16];

struct name *names_borrow(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(spares); i++) {
        struct name *name = LOAD(&spares[i]) ? EXCHANGE(&spares[i], nullptr) : nullptr;
        if (name)
            return name;
    }
    return sys_map(sizeof(struct name), MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

void names_return(struct name *name)
{
    for (size_t i = 0; name && i < ARRAY_SIZE(spares); i++) {
        struct name *none = nullptr;
        if (REPLACE(&spares[i], &none, name))
            return;
    }
    if (name)
        SYS(munmap, name, sizeof *name);
}

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return !*prefix;
}

bool names_contain(const char *text, const char *part)
{
    for (; *text; text++)
        if (starts_with(text, part))
            return true;
    return false;
}

static bool is_in(const char *name, const char *folder)
{
    return starts_with(name, folder) && (!name[strlen(folder)] || name[strlen(folder)] == '/');
}

static bool finish(char *text, size_t length, bool is_folder)
{
    if (!length || (is_folder && text[length - 1] != '/'))
        text[length++] = '/';
    text[length] = '\0';
    return *text == '/' && !is_in(text, "/proc") && !is_in(text, "/sys") && !starts_with(text, "/memfd:") &&
           (!is_in(text, "/dev") || is_in(text, "/dev/shm"));
}

/* Returns the length, or a negative number. */
static long read_link(char *text, int fd)
{
    /* The first thread, whose descriptors /proc/self has, may have ended. */
    char link[40] = "/proc/thread-self/fd/", *end = link + strlen(link);
    for (int rest = fd; rest >= 10; rest /= 10)
        end++;
    for (int rest = fd; *end = (char)('0' + rest % 10), rest >= 10; rest /= 10)
        end--;
    return SYS(readlinkat, AT_FDCWD, link, text, LENGTH_MAX);
}

bool names_of_descriptor(struct name *name, int fd, bool is_folder, bool is_deleted)
{
    static const char deleted[] = " (deleted)", unnamed[] = "<unnamed>";
    long length = read_link(name->text, fd), suffix = sizeof deleted - 1;
    if (length <= 0) {
        memcpy(name->text, unnamed, sizeof unnamed);
        return true;
    }
    if (is_deleted && length > suffix && memcmp(name->text + length - suffix, deleted, suffix) == 0)
        length -= suffix;
    return finish(name->text, length, is_folder);
}

/* By the letters alone: to follow links would double the load on the metadata server. */
static size_t append_parts(char *text, size_t length, const char *path)
{
    for (size_t size; *path; path += size + (path[size] == '/')) {
        for (size = 0; path[size] && path[size] != '/';)
            size++;
        if (size == 2 && path[0] == '.' && path[1] == '.') {
            while (length && text[--length] != '/') {
            }
        } else if (size && !(size == 1 && *path == '.') && length + 1 + size <= LENGTH_MAX) {
            text[length++] = '/';
            memcpy(text + length, path, size);
            length += size;
        }
    }
    return length;
}

bool names_of_path(struct name *name, int folder_fd, const char *path, bool is_folder)
{
    long length = *path == '/'            ? 0
                  : folder_fd == AT_FDCWD ? SYS(getcwd, name->text, LENGTH_MAX) - 1
                  : folder_fd >= 0        ? read_link(name->text, folder_fd)
                                          : -1;
    return length >= 0 &&
           finish(name->text, append_parts(name->text, length == 1 ? 0 : length, path), is_folder);
}
