/* Tells rankprof what to measure, from C89 or later and from C++:
 *
 *     rankprof_pause();                 stop measuring this rank, with all its threads
 *     rankprof_resume();                measure it again, or at last under --profile=paused
 *     rankprof_region_begin("solve");   time a region of the calling thread, by its name
 *     rankprof_region_end("solve");
 *
 * There is no library to link, and this file may be copied into a project. When the job is not profiled the
 * calls do nothing. Names that end in an underscore are private. */
#ifndef RANKPROF_H
#define RANKPROF_H

#include <errno.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* rankprof.f90 has these numbers too, and they never change. */
#define RANKPROF_QUERY_ 0x726b7072
enum { RANKPROF_PAUSE_, RANKPROF_RESUME_, RANKPROF_BEGIN_, RANKPROF_END_ };
typedef void rankprof_entry_(int request, const char *name, size_t length);

#ifndef RANKPROF_NUMBERS_ONLY_
#if defined __GNUC__ && defined __linux__
#define RANKPROF_FUNCTION_ static __inline__ __attribute__((__unused__))

/* The profiler answers one query of libc's confstr with its entry, where libc answers 0. A weak symbol would
 * stay null in a program that is not position-independent, and dlsym can need a library. */
extern size_t rankprof_confstr_(int name, char *buffer, size_t size) __asm__("confstr")
    __attribute__((__visibility__("default")));

RANKPROF_FUNCTION_ void rankprof_request_(int request, const char *name)
{
    static size_t known; /* the answer plus one */
    size_t answer = __atomic_load_n(&known, __ATOMIC_RELAXED);
    size_t zero = 0;
    rankprof_entry_ *entry;
    if (!answer) {
        int saved_errno = errno;
        char unused;
        answer = rankprof_confstr_(RANKPROF_QUERY_, &unused, 0) + 1;
        __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
        errno = saved_errno;
    }
    if (--answer) {
        __builtin_memcpy(&entry, &answer, sizeof entry);
        entry(request, name, ~zero);
    }
}
#else
#define RANKPROF_FUNCTION_ static
#define rankprof_request_(request, name) ((void)(name))
#endif

RANKPROF_FUNCTION_ void rankprof_pause(void)
{
    rankprof_request_(RANKPROF_PAUSE_, "");
}

RANKPROF_FUNCTION_ void rankprof_resume(void)
{
    rankprof_request_(RANKPROF_RESUME_, "");
}

RANKPROF_FUNCTION_ void rankprof_region_begin(const char *name)
{
    rankprof_request_(RANKPROF_BEGIN_, name);
}

RANKPROF_FUNCTION_ void rankprof_region_end(const char *name)
{
    rankprof_request_(RANKPROF_END_, name);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
