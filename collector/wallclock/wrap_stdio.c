/* libc's streams reach the kernel past the wrappers of read and write. */
#undef _FORTIFY_SOURCE /* which defines some of these names inline */
#include <stdarg.h>
#include <stdio.h>

#include "collector/wallclock/wrap.h"

// clang-format off
#define STREAM_CALLS(X)                                                                                      \
    X(fopen) X(fopen64) X(freopen) X(freopen64) X(popen) X(fclose) X(fflush) X(fflush_unlocked)              \
    X(fseek) X(fseeko) X(fseeko64) X(rewind) X(__overflow) X(__uflow) X(__underflow)                         \
    X(fgets) X(fgets_unlocked) X(__fgets_chk) X(__fgets_unlocked_chk) X(getline) X(getdelim) X(__getdelim)   \
    X(puts) X(fputs) X(fputs_unlocked) X(perror)                                                             \
    X(vprintf) X(vfprintf) X(vdprintf) X(__vprintf_chk) X(__vfprintf_chk) X(__vdprintf_chk)                  \
    X(vscanf) X(vfscanf) X(__isoc99_vscanf) X(__isoc99_vfscanf)                                              \
    X(__isoc23_vscanf) X(__isoc23_vfscanf)
// clang-format on
STREAM_CALLS(WRAP)

/* These look at a stream as getc_unlocked and putc_unlocked do. A race costs no more than the call's place.
 */
static bool has_data(long stream, size_t size)
{
    const FILE *file = (const FILE *)stream;
    return !size || file->_IO_read_end - file->_IO_read_ptr >= (ptrdiff_t)size;
}

static bool has_room(long stream, size_t size)
{
    const FILE *file = (const FILE *)stream;
    return !size || file->_IO_write_end - file->_IO_write_ptr >= (ptrdiff_t)size;
}

/* What stdin and stdout nearly always are, by names that a program may not use. */
extern const char _IO_2_1_stdin_[] EXPORTED, _IO_2_1_stdout_[] EXPORTED;

#define TIMES(size, count) ((size_t)(size) * (size_t)(count))

/* X(name, is_quick) */
#define BUFFERED_CALLS(X)                                                                                    \
    X(getc, has_data(a, 1))                                                                                  \
    X(fgetc, has_data(a, 1))                                                                                 \
    X(_IO_getc, has_data(a, 1))                                                                              \
    X(getchar, has_data((long)_IO_2_1_stdin_, 1))                                                            \
    X(fread, has_data(d, TIMES(b, c)))                                                                       \
    X(fread_unlocked, has_data(d, TIMES(b, c)))                                                              \
    X(__fread_chk, has_data(e, TIMES(c, d)))                                                                 \
    X(__fread_unlocked_chk, has_data(e, TIMES(c, d)))                                                        \
    X(putc, has_room(b, 1))                                                                                  \
    X(fputc, has_room(b, 1))                                                                                 \
    X(_IO_putc, has_room(b, 1))                                                                              \
    X(putchar, has_room((long)_IO_2_1_stdout_, 1))                                                           \
    X(fwrite, has_room(d, TIMES(b, c)))                                                                      \
    X(fwrite_unlocked, has_room(d, TIMES(b, c)))
BUFFERED_CALLS(WRAP_UNLESS)

/* X(name, its form with a va_list, the fixed arguments), the last of which is the format. */
#define ONE (long a, ...), a, a
#define TWO (long a, long b, ...), b, a, b
#define THREE (long a, long b, long c, ...), c, a, b, c
#define FORMATTING_CALLS(X)                                                                                  \
    X(printf, vprintf, ONE)                                                                                  \
    X(fprintf, vfprintf, TWO)                                                                                \
    X(dprintf, vdprintf, TWO)                                                                                \
    X(__printf_chk, __vprintf_chk, TWO)                                                                      \
    X(__fprintf_chk, __vfprintf_chk, THREE)                                                                  \
    X(__dprintf_chk, __vdprintf_chk, THREE)                                                                  \
    X(scanf, vscanf, ONE)                                                                                    \
    X(fscanf, vfscanf, TWO)                                                                                  \
    X(__isoc99_scanf, __isoc99_vscanf, ONE)                                                                  \
    X(__isoc99_fscanf, __isoc99_vfscanf, TWO)                                                                \
    X(__isoc23_scanf, __isoc23_vscanf, ONE) X(__isoc23_fscanf, __isoc23_vfscanf, TWO)

#define WRAP_FORMATTING(name, with_list, shape) WRAP_VARIADIC(name, with_list, shape)
#define WRAP_VARIADIC(name, with_list, parameters, format, ...)                                              \
    WRAPPER(long, name, parameters)                                                                          \
    {                                                                                                        \
        long (*function)(long, ...) = next_required(WRAPPED(with_list));                                     \
        va_list rest;                                                                                        \
        va_start(rest, format);                                                                              \
        long result = TIMED(ORIGINAL(name), function(__VA_ARGS__, rest));                                    \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }
FORMATTING_CALLS(WRAP_FORMATTING)
