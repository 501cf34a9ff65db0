/* stdio, but for printf and scanf. */
#include <fcntl.h>

#include "collector/io/streams.h"
#include "collector/io/wrap.h"
#include "common/io_ledgers.h"

/* `read` and `written` are bytes, and can use `result`. */
#define ON_STREAM(type, name, parameters, arguments, on_stream, locking, wish, read, written)                \
    WRAPPER(type, name, parameters)                                                                          \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        struct stream_call on;                                                                               \
        if (!streams_begin(&on, &call, on_stream, locking, wish))                                            \
            return next arguments;                                                                           \
        type result = next arguments;                                                                        \
        streams_end(&on, &call, read, written);                                                              \
        return result;                                                                                       \
    }

static bool has_stopped(const FILE *stream)
{
    return stream->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN);
}

#define PUT(name, parameters, arguments, on_stream, locking)                                                 \
    ON_STREAM(int, name, parameters, arguments, on_stream, locking, TO_WRITE(1), 0, result != EOF)
#define PUT_TO(name, locking) PUT(name, (int byte, FILE *stream), (byte, stream), stream, locking)
#define GET(name, parameters, arguments, on_stream, locking)                                                 \
    ON_STREAM(int, name, parameters, arguments, on_stream, locking, TO_READ(1), result != EOF, 0)
#define GET_FROM(name, locking) GET(name, (FILE * stream), (stream), stream, locking)

PUT_TO(fputc, LOCKED)
PUT_TO(putc, LOCKED)
PUT_TO(_IO_putc, LOCKED)
PUT_TO(fputc_unlocked, UNLOCKED)
PUT_TO(putc_unlocked, UNLOCKED)
PUT(putchar, (int byte), (byte), stdout, LOCKED)
PUT(putchar_unlocked, (int byte), (byte), stdout, UNLOCKED)
GET_FROM(fgetc, LOCKED)
GET_FROM(getc, LOCKED)
GET_FROM(_IO_getc, LOCKED)
GET_FROM(fgetc_unlocked, UNLOCKED)
GET_FROM(getc_unlocked, UNLOCKED)
GET(getchar, (void), (), stdin, LOCKED)
GET(getchar_unlocked, (void), (), stdin, UNLOCKED)

/* What the inline forms call when the buffer runs out. EOF asks for a flush alone. */
ON_STREAM(int, __overflow, (FILE * stream, int byte), (stream, byte), stream, UNLOCKED, ANY_AMOUNT, 0,
          result != EOF && byte != EOF)
GET_FROM(__uflow, UNLOCKED)

WRAPPER(int, ungetc, (int byte, FILE *stream))
{
    BEGIN(ungetc);
    struct stream_call on;
    if (!streams_begin(&on, &call, stream, LOCKED, TO_READ(0)))
        return next(byte, stream);
    int result = next(byte, stream);
    streams_end_pushed_back(&on, &call, result != EOF);
    return result;
}

#define WRITE_ITEMS(name, locking)                                                                           \
    ON_STREAM(size_t, name, (const void *items, size_t size, size_t count, FILE *stream),                    \
              (items, size, count, stream), stream, locking, TO_WRITE(size *count), 0, result *size)

/* It asks for bytes, as the count of items hides the part of one at the end of the file. */
#define READ_ITEMS(name, locking, parameters, ...)                                                           \
    WRAPPER(size_t, name, parameters)                                                                        \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        struct stream_call on;                                                                               \
        size_t bytes;                                                                                        \
        if (__builtin_mul_overflow(size, count, &bytes) || !bytes ||                                         \
            !streams_begin(&on, &call, stream, locking, TO_READ(bytes)))                                     \
            return next(__VA_ARGS__, size, count, stream);                                                   \
        size_t result = next(__VA_ARGS__, 1, bytes, stream);                                                 \
        streams_end(&on, &call, result, 0);                                                                  \
        return result == bytes ? count : result / size;                                                      \
    }

#define ITEMS size_t size, size_t count, FILE *stream
WRITE_ITEMS(fwrite, LOCKED)
WRITE_ITEMS(fwrite_unlocked, UNLOCKED)
READ_ITEMS(fread, LOCKED, (void *items, ITEMS), items)
READ_ITEMS(fread_unlocked, UNLOCKED, (void *items, ITEMS), items)
READ_ITEMS(__fread_chk, LOCKED, (void *items, size_t room, ITEMS), items, room)
READ_ITEMS(__fread_unlocked_chk, UNLOCKED, (void *items, size_t room, ITEMS), items, room)
ON_STREAM(int, putw, (int word, FILE *stream), (word, stream), stream, LOCKED, TO_WRITE(sizeof word), 0,
          result ? 0 : sizeof word)
ON_STREAM(int, getw, (FILE * stream), (stream), stream, LOCKED, TO_READ(sizeof(int)),
          result == EOF && has_stopped(stream) ? 0 : sizeof(int), 0)

/* A line can hold zeros. It then ends at its newline or fills its room, unless it is the last. */
static size_t line_length(const char *line, int room, const FILE *stream)
{
    if (!line || has_stopped(stream))
        return line ? strlen(line) : 0;
    int length = 0;
    while (length < room - 1 && line[length++] != '\n') {
    }
    return (size_t)length;
}

#define PUT_TEXT(name, locking)                                                                              \
    ON_STREAM(int, name, (const char *text, FILE *stream), (text, stream), stream, locking, ANY_AMOUNT, 0,   \
              result == EOF ? 0 : strlen(text))
#define GET_LINE(name, locking, parameters, ...)                                                             \
    ON_STREAM(char *, name, parameters, (__VA_ARGS__), stream, locking, ANY_AMOUNT,                          \
              line_length(result, size, stream), 0)
#define GET_UP_TO(name)                                                                                      \
    ON_STREAM(ssize_t, name, (char **line, size_t *room, int end, FILE *stream), (line, room, end, stream),  \
              stream, LOCKED, ANY_AMOUNT, bytes_of(result), 0)

PUT_TEXT(fputs, LOCKED)
PUT_TEXT(fputs_unlocked, UNLOCKED)
ON_STREAM(int, puts, (const char *text), (text), stdout, LOCKED, ANY_AMOUNT, 0, bytes_of(result))
GET_LINE(fgets, LOCKED, (char *line, int size, FILE *stream), line, size, stream)
GET_LINE(fgets_unlocked, UNLOCKED, (char *line, int size, FILE *stream), line, size, stream)
GET_LINE(__fgets_chk, LOCKED, (char *line, size_t room, int size, FILE *stream), line, room, size, stream)
GET_LINE(__fgets_unlocked_chk, UNLOCKED, (char *line, size_t room, int size, FILE *stream), line, room, size,
         stream)
GET_UP_TO(getdelim)
GET_UP_TO(__getdelim)
ON_STREAM(ssize_t, getline, (char **line, size_t *room, FILE *stream), (line, room, stream), stream, LOCKED,
          ANY_AMOUNT, bytes_of(result), 0)

/* These move the buffer, and may flush it. */
#define OTHER(name)                                                                                          \
    ON_STREAM(long, name, (FILE * stream, long a, long b, long c), (stream, a, b, c), stream, LOCKED,        \
              ANY_AMOUNT, 0, 0)

OTHER(fseek)
OTHER(fseeko)
OTHER(fseeko64)
OTHER(fsetpos)
OTHER(fsetpos64)
OTHER(rewind)

static int flush_all(struct call *call, int (*flush)(FILE *))
{
    struct fullest_stream fullest = streams_settle_all(call);
    call_start(call);
    int result = flush(nullptr);
    call_stop(call);
    streams_settle_all(&(struct call){});
    descriptors_count(call, fullest.fd,
                      &(struct effect){.kind = fullest.bytes < IO_TINY ? EFFECT_TINY_WRITE : EFFECT_PLAIN});
    return result;
}

#define FLUSH(name, locking)                                                                                 \
    WRAPPER(int, name, (FILE * stream))                                                                      \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        struct stream_call on;                                                                               \
        if (!streams_begin(&on, &call, stream, locking, ANY_AMOUNT))                                         \
            return stream ? next(stream) : flush_all(&call, next);                                           \
        int result = next(stream);                                                                           \
        streams_end(&on, &call, 0, 0);                                                                       \
        return result;                                                                                       \
    }

FLUSH(fflush, LOCKED)
FLUSH(fflush_unlocked, UNLOCKED)

static void count_open(struct call *call, const FILE *stream, const char *path)
{
    descriptors_count_open(call, stream ? stream->_fileno : -1, AT_FDCWD, path);
}

#define OPEN(name)                                                                                           \
    TIMED(FILE *, name, (const char *path, const char *mode), (path, mode), count_open(&call, result, path))

OPEN(fopen)
OPEN(fopen64)
TIMED(FILE *, tmpfile, (void), (), count_open(&call, result, nullptr))
TIMED(FILE *, tmpfile64, (void), (), count_open(&call, result, nullptr))

/* Returns whether *effect is to be counted, on on->file, once the stream is closed. */
static bool before_closing(struct stream_call *on, struct call *call, FILE *stream, struct effect *effect)
{
    bool counts = streams_begin(on, call, stream, LOCKED, ANY_AMOUNT);
    if (counts)
        *effect = streams_end_for_good(on);
    if (process.pid && stream)
        descriptors_forget(stream->_fileno);
    call_start(call);
    return counts;
}

#define CLOSE(name)                                                                                          \
    WRAPPER(int, name, (FILE * stream))                                                                      \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        struct stream_call on;                                                                               \
        struct effect effect;                                                                                \
        bool counts = before_closing(&on, &call, stream, &effect);                                           \
        int result = next(stream);                                                                           \
        call_stop(&call);                                                                                    \
        if (counts)                                                                                          \
            call_count(&call, &on.file, &effect);                                                            \
        return result;                                                                                       \
    }

#define REOPEN(name)                                                                                         \
    WRAPPER(FILE *, name, (const char *path, const char *mode, FILE *stream))                                \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        struct stream_call on;                                                                               \
        struct effect effect;                                                                                \
        if (before_closing(&on, &call, stream, &effect))                                                     \
            call_count(&call, &on.file, &(struct effect){effect.read, effect.written, .bytes_only = true});  \
        FILE *result = next(path, mode, stream);                                                             \
        call_stop(&call);                                                                                    \
        count_open(&call, result, path);                                                                     \
        return result;                                                                                       \
    }

CLOSE(fclose)
CLOSE(pclose)
REOPEN(freopen)
REOPEN(freopen64)
