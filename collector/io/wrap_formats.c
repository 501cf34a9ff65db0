/* printf and scanf on streams. Their time takes in the conversions. */
#include "collector/io/streams.h"
#include "collector/io/wrap.h"

#define LISTED(name, parameters, before, after, ...)                                                         \
    WRAPPER(int, name, parameters)                                                                           \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        before;                                                                                              \
        int result = next(__VA_ARGS__, list);                                                                \
        after;                                                                                               \
        return result;                                                                                       \
    }

#define BEFORE_PRINT(stream)                                                                                 \
    struct stream_call on;                                                                                   \
    streams_begin(&on, &call, stream, LOCKED, ANY_AMOUNT)
#define AFTER_PRINT                                                                                          \
    if (on.stream)                                                                                           \
    streams_end(&on, &call, 0, bytes_of(result))
#define BEFORE_SCAN(stream)                                                                                  \
    struct stream_call on;                                                                                   \
    streams_begin_scan(&on, &call, stream)
#define AFTER_SCAN streams_end_scan(&on, &call)

/* Both forms of a function. The parameters and arguments go up to the format. */
#define PAIR(kind, name, v_name, on_stream, parameters, ...)                                                 \
    LISTED(v_name, (UNPACKED parameters, va_list list), BEFORE_##kind(on_stream), AFTER_##kind, __VA_ARGS__) \
    VARIADIC(name, v_name, (UNPACKED parameters, ...), BEFORE_##kind(on_stream), AFTER_##kind, __VA_ARGS__)
#define GIVEN(kind, name, v_name)                                                                            \
    PAIR(kind, name, v_name, stream, (FILE * stream, const char *format), stream, format)
#define STANDARD(kind, name, v_name, stream) PAIR(kind, name, v_name, stream, (const char *format), format)

GIVEN(PRINT, fprintf, vfprintf)
STANDARD(PRINT, printf, vprintf, stdout)
PAIR(PRINT, __fprintf_chk, __vfprintf_chk, stream, (FILE * stream, int flag, const char *format), stream,
     flag, format)
PAIR(PRINT, __printf_chk, __vprintf_chk, stdout, (int flag, const char *format), flag, format)

GIVEN(SCAN, fscanf, vfscanf)
GIVEN(SCAN, __isoc99_fscanf, __isoc99_vfscanf)
GIVEN(SCAN, __isoc23_fscanf, __isoc23_vfscanf)
STANDARD(SCAN, scanf, vscanf, stdin)
STANDARD(SCAN, __isoc99_scanf, __isoc99_vscanf, stdin)
STANDARD(SCAN, __isoc23_scanf, __isoc23_vscanf, stdin)
