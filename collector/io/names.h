/* The absolute names of files. A folder's ends in a slash. */
#pragma once

#include "common/raw_format.h"

struct name {
    alignas(8) char text[RAW_PATH_SIZE];
    char spare[RAW_PATH_SIZE]; /* for what is made from it */
};

/* A name is too large for a small stack. nullptr, which may also be returned, when there is no memory. */
struct name *names_borrow(void);
void names_return(struct name *name);

/* These fail for what is no file on any storage, such as all in /proc, /sys and /dev. */
bool names_of_descriptor(struct name *name, int fd, bool is_folder, bool is_deleted);
bool names_of_path(struct name *name, int folder_fd, const char *path, bool is_folder);

bool names_contain(const char *text, const char *part);
