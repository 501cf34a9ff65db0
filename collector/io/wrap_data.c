/* The calls that move a descriptor's data. */
#include <sys/uio.h>

#include "collector/io/descriptors.h"
#include "collector/io/wrap.h"
#include "common/io_ledgers.h"

/* A read that asks for much is not tiny for finding the end of the file. */
static inline void count_read(struct call *call, int fd, ssize_t result, size_t asked)
{
    enum effect_kind kind = result > 0 && asked < IO_TINY ? EFFECT_TINY_READ : EFFECT_PLAIN;
    descriptors_count(call, fd, &(struct effect){.read = bytes_of(result), .kind = kind});
}

static inline void count_write(struct call *call, int fd, ssize_t result)
{
    enum effect_kind kind = result > 0 && result < IO_TINY ? EFFECT_TINY_WRITE : EFFECT_PLAIN;
    descriptors_count(call, fd, &(struct effect){.written = bytes_of(result), .kind = kind});
}

/* The vector can be trusted only when the kernel has read it. */
static size_t asked_by(const struct iovec *vector, int count, ssize_t result)
{
    size_t asked = 0;
    for (int i = 0; result > 0 && i < count && asked < IO_TINY; i++)
        asked += vector[i].iov_len;
    return asked;
}

/* One call, which is the target's if that is a file. */
static void count_copy(struct call *call, int from, int to, ssize_t result)
{
    bool is_counted = descriptors_count(call, to, &(struct effect){.written = bytes_of(result)});
    descriptors_count(call, from, &(struct effect){.read = bytes_of(result), .bytes_only = is_counted});
}

/* `more` stands for what follows in some forms: an offset, flags, or the size of the buffer. */
#define READ(name)                                                                                           \
    TIMED(ssize_t, name, (int fd, void *bytes, size_t size, long more, long yet_more),                       \
          (fd, bytes, size, more, yet_more), count_read(&call, fd, result, size))
#define READ_VECTOR(name)                                                                                    \
    TIMED(ssize_t, name, (int fd, const struct iovec *vector, int count, long more, long yet_more),          \
          (fd, vector, count, more, yet_more),                                                               \
          count_read(&call, fd, result, asked_by(vector, count, result)))
#define WRITE(name)                                                                                          \
    TIMED(ssize_t, name, (int fd, const void *data, size_t size, long more, long yet_more),                  \
          (fd, data, size, more, yet_more), count_write(&call, fd, result))
#define SEND(name)                                                                                           \
    TIMED(ssize_t, name, (int to, int from, off_t *offset, size_t size), (to, from, offset, size),           \
          count_copy(&call, from, to, result))
#define COPY(name)                                                                                           \
    TIMED(ssize_t, name, (int from, off_t *from_offset, int to, off_t *to_offset, size_t size, int flags),   \
          (from, from_offset, to, to_offset, size, flags), count_copy(&call, from, to, result))
#define OTHER(name)                                                                                          \
    TIMED(long, name, (int fd, long a, long b, long c), (fd, a, b, c), descriptors_count(&call, fd, PLAIN))

READ(read)
READ(__read_chk)
READ(pread)
READ(pread64)
READ(__pread_chk)
READ(__pread64_chk)
READ_VECTOR(readv)
READ_VECTOR(preadv)
READ_VECTOR(preadv64)
READ_VECTOR(preadv2)
READ_VECTOR(preadv64v2)
WRITE(write)
WRITE(pwrite)
WRITE(pwrite64)
WRITE(writev)
WRITE(pwritev)
WRITE(pwritev64)
WRITE(pwritev2)
WRITE(pwritev64v2)
SEND(sendfile)
SEND(sendfile64)
COPY(copy_file_range)
COPY(splice)
OTHER(lseek)
OTHER(lseek64)
OTHER(fsync)
OTHER(fdatasync)
OTHER(sync_file_range)
OTHER(fallocate)
OTHER(fallocate64)
OTHER(posix_fallocate)
OTHER(posix_fallocate64)
OTHER(flock)
OTHER(lockf)
OTHER(lockf64)

/* These format into a buffer of their own, and write it past the wrappers. */
#define FORMAT(name, v_name, parameters, v_parameters, ...)                                                  \
    TIMED(int, v_name, v_parameters, (__VA_ARGS__, list), count_write(&call, fd, result))                    \
    VARIADIC(name, v_name, parameters, call_start(&call),                                                    \
             (call_stop(&call), count_write(&call, fd, result)), __VA_ARGS__)

FORMAT(dprintf, vdprintf, (int fd, const char *format, ...), (int fd, const char *format, va_list list), fd,
       format)
FORMAT(__dprintf_chk, __vdprintf_chk, (int fd, int flag, const char *format, ...),
       (int fd, int flag, const char *format, va_list list), fd, flag, format)
