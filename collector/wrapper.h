/* What wrappers of the C library's functions are made with. A wrapper may run in a signal handler. */
#pragma once

#include "collector/next.h"

/* Begins the definition of the exported function `name`, whatever the headers say of that name. */
#define WRAPPER(type, name, parameters)                                                                      \
    __asm__(".ifnb " WRAPPER_VERSION(name) "\n.symver " #name ", " #name                                     \
                                           "@" WRAPPER_VERSION(name) ", remove\n.endif");                    \
    EXPORTED type wrap_##name parameters __asm__(#name);                                                     \
    type wrap_##name parameters

/* The record of the function that the wrapper `name` stands before, for next_required. */
#define WRAPPED(name) NEXT_RECORD_WITH(#name, .version = WRAPPER_VERSION(name))

#define UNPACKED(...) __VA_ARGS__

/* The wrapper of a name that is listed below has the C library's version of it, and is not that name's
 * default. So it gets the calls that were linked to the C library, and all else, dlsym too, passes it by.
 * HAS_VERSIONS says that versions.map, which must have each of these versions, is linked in. */
#ifdef HAS_VERSIONS
#define WRAPPER_VERSION(name) SECOND_OF(VERSION_OF_##name, "", )
#else
#define WRAPPER_VERSION(name) ""
#endif
#define ONLY(version) , version
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define SECOND(first, second, ...) second

/* A library of the program's may have a function or variable of its own by an everyday name. It can hardly
 * have an open, close, read or write, and tools that are preloaded before us must find those. */
#define VERSION_OF_accept ONLY(LIBC_FIRST)
#define VERSION_OF_access ONLY(LIBC_FIRST)
#define VERSION_OF_connect ONLY(LIBC_FIRST)
#define VERSION_OF_creat ONLY(LIBC_FIRST)
#define VERSION_OF_flock ONLY(LIBC_FIRST)
#define VERSION_OF_getline ONLY(LIBC_FIRST)
#define VERSION_OF_getw ONLY(LIBC_FIRST)
#define VERSION_OF_pause ONLY(LIBC_FIRST)
#define VERSION_OF_poll ONLY(LIBC_FIRST)
#define VERSION_OF_putw ONLY(LIBC_FIRST)
#define VERSION_OF_recv ONLY(LIBC_FIRST)
#define VERSION_OF_remove ONLY(LIBC_FIRST)
#define VERSION_OF_rename ONLY(LIBC_FIRST)
#define VERSION_OF_rewind ONLY(LIBC_FIRST)
#define VERSION_OF_select ONLY(LIBC_FIRST)
#define VERSION_OF_send ONLY(LIBC_FIRST)
#define VERSION_OF_sleep ONLY(LIBC_FIRST)
#define VERSION_OF_sync ONLY(LIBC_FIRST)
#define VERSION_OF_system ONLY(LIBC_FIRST)
#define VERSION_OF_truncate ONLY(LIBC_FIRST)
#define VERSION_OF_unlink ONLY(LIBC_FIRST)
#define VERSION_OF_utime ONLY(LIBC_FIRST)
#define VERSION_OF_wait ONLY(LIBC_FIRST)
#define VERSION_OF_splice ONLY(LIBC_VERSION("2.5", "2.17"))
#define VERSION_OF_stat ONLY("GLIBC_2.33")
#define VERSION_OF_lstat ONLY("GLIBC_2.33")
#define VERSION_OF_fstat ONLY("GLIBC_2.33")

/* A program that finds a function goes on to call it, so it must not find one that its C library lacks. These
 * came after glibc 2.28. */
#define VERSION_OF_getdents64 ONLY("GLIBC_2.30")
#define VERSION_OF_stat64 ONLY("GLIBC_2.33")
#define VERSION_OF_lstat64 ONLY("GLIBC_2.33")
#define VERSION_OF_fstat64 ONLY("GLIBC_2.33")
#define VERSION_OF_fstatat ONLY("GLIBC_2.33")
#define VERSION_OF_fstatat64 ONLY("GLIBC_2.33")
#define VERSION_OF_close_range ONLY("GLIBC_2.34")
#define VERSION_OF_closefrom ONLY("GLIBC_2.34")
#define VERSION_OF_epoll_pwait2 ONLY("GLIBC_2.35")
#define VERSION_OF___isoc23_scanf ONLY("GLIBC_2.38")
#define VERSION_OF___isoc23_vscanf ONLY("GLIBC_2.38")
#define VERSION_OF___isoc23_fscanf ONLY("GLIBC_2.38")
#define VERSION_OF___isoc23_vfscanf ONLY("GLIBC_2.38")

/* And some releases keep these for old programs only. */
#define VERSION_OF___xstat ONLY(LIBC_FIRST)
#define VERSION_OF___xstat64 ONLY(LIBC_FIRST)
#define VERSION_OF___lxstat ONLY(LIBC_FIRST)
#define VERSION_OF___lxstat64 ONLY(LIBC_FIRST)
#define VERSION_OF___fxstat ONLY(LIBC_FIRST)
#define VERSION_OF___fxstat64 ONLY(LIBC_FIRST)
#define VERSION_OF___fxstatat ONLY(LIBC_VERSION("2.4", "2.17"))
#define VERSION_OF___fxstatat64 ONLY(LIBC_VERSION("2.4", "2.17"))
