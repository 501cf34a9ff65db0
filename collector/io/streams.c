/* Inline getc and putc move a stream's pointers, and call the library only when the buffer runs out. So each
 * wrapped call marks where the pointers stand, and the next counts how far they have moved since. That is
 * done under the stream's own lock. The members of FILE that are used are part of glibc's ABI, as the inline
 * functions have them compiled in. */
#include "collector/io/streams.h"

#include <unistd.h>

#include "common/io_ledgers.h"

/* Bits of _flags. */
#define IN_BACKUP 0x100
#define PUTTING 0x800

/* Unlike the public forms, these need no unwinder's library, and also serve longjmp. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);
/* flockfile and funlockfile, by names that no program uses. */
void _IO_flockfile(void *stream);
void _IO_funlockfile(void *stream);

static size_t span(const char *from, const char *to)
{
    return excess((uintptr_t)to, (uintptr_t)from);
}

static size_t unread(const FILE *stream)
{
    return span(stream->_IO_read_ptr, stream->_IO_read_end) +
           (stream->_flags & IN_BACKUP ? span(stream->_IO_save_base, stream->_IO_save_end) : 0);
}

static size_t unwritten(const FILE *stream)
{
    return span(stream->_IO_write_base, stream->_IO_write_ptr);
}

static uint64_t read_inline(const FILE *stream, const struct stream_marks *marks)
{
    bool is_valid = !(stream->_flags & PUTTING) && marks->read >= stream->_IO_read_base;
    return is_valid ? span(marks->read, stream->_IO_read_ptr) : 0;
}

static uint64_t written_inline(const FILE *stream, const struct stream_marks *marks)
{
    bool is_valid = stream->_flags & PUTTING && marks->written >= stream->_IO_write_base;
    return is_valid ? span(marks->written, stream->_IO_write_ptr) : 0;
}

/* A byte that was pushed back is read twice, and counted once. */
static uint64_t newly_read(struct stream_marks *marks, uint64_t read)
{
    uint64_t again = MIN(read, marks->pushed_back);
    marks->pushed_back -= again;
    return read - again;
}

static void mark(struct stream_marks *marks, FILE *stream)
{
    marks->read = stream->_IO_read_ptr;
    marks->written = stream->_IO_write_ptr;
    STORE(&marks->stream, stream);
}

static bool is_served(const FILE *stream, struct stream_wish wish)
{
    return (wish.read | wish.write) < IO_TINY &&
           wish.read <= span(stream->_IO_read_ptr, stream->_IO_read_end) &&
           wish.write <= span(stream->_IO_write_ptr, stream->_IO_write_end);
}

static bool is_counted(struct stream_call *on, struct call *call, FILE *stream, struct stream_wish wish)
{
    if (!call->thread)
        return false;
    if (!is_served(stream, wish))
        call->start = stopwatch_now();
    if (!descriptors_find(call, stream->_fileno, &on->file))
        return false;
    if (stream->_mode > 0)
        ledger_note("the bytes of wide-character stdio streams are not counted");
    return true;
}

bool streams_begin(struct stream_call *on, struct call *call, FILE *stream, enum stream_locking locking,
                   struct stream_wish wish)
{
    on->stream = nullptr;
    if (!process.pid || !stream)
        return false;
    bool counts = is_counted(on, call, stream, wish);
    struct descriptor *descriptor = descriptors_at(stream->_fileno);
    if (!counts) {
        if (descriptor && descriptor->marks.stream)
            descriptor->marks.stream = nullptr;
        return false;
    }
    on->stream = stream;
    on->is_locked = locking == LOCKED && !(stream->_flags & _IO_USER_LOCK);
    if (on->is_locked) {
        _IO_flockfile(stream);
        _pthread_cleanup_push(&on->unlocking, _IO_funlockfile, stream);
    }
    struct stream_marks *marks = on->marks = descriptor ? &descriptor->marks : &on->unkept;
    if (!descriptor || marks->stream != stream || stream->_mode > 0)
        *marks = (struct stream_marks){.read = stream->_IO_read_ptr, .written = stream->_IO_write_ptr};
    /* Keeps streams_settle_all away while the call moves the pointers. */
    STORE(&marks->stream, nullptr);
    on->inline_read = newly_read(marks, read_inline(stream, marks));
    on->inline_written = written_inline(stream, marks);
    on->unread = unread(stream);
    on->unwritten = unwritten(stream);
    /* Again, so that neither our own work nor another thread's call is in its time. */
    call->start = is_served(stream, wish) ? 0 : stopwatch_now();
    return true;
}

static void unlock(struct stream_call *on)
{
    if (on->is_locked)
        _pthread_cleanup_pop(&on->unlocking, true);
}

/* By what went between the buffer and the kernel. */
static enum effect_kind kind_of(const struct stream_call *on, uint64_t read, uint64_t written)
{
    const FILE *stream = on->stream;
    uint64_t flushed = excess(on->unwritten + written, unwritten(stream));
    if (flushed)
        return flushed < IO_TINY ? EFFECT_TINY_WRITE : EFFECT_PLAIN;
    bool is_unbuffered = span(stream->_IO_buf_base, stream->_IO_buf_end) < IO_TINY;
    return read > on->unread && read < IO_TINY && is_unbuffered ? EFFECT_TINY_READ : EFFECT_PLAIN;
}

static void finish(struct stream_call *on, struct call *call, struct effect effect)
{
    int fd = on->stream->_fileno;
    effect.read = on->inline_read + newly_read(on->marks, effect.read);
    effect.written += on->inline_written;
    mark(on->marks, on->stream);
    unlock(on);
    descriptors_count_found(call, fd, &on->file, &effect);
}

void streams_end(struct stream_call *on, struct call *call, uint64_t read, uint64_t written)
{
    call_stop(call);
    enum effect_kind kind = call->start ? kind_of(on, read, written) : EFFECT_PLAIN;
    if (call->start && (written || !read || read > on->unread))
        on->marks->scanned_to = 0;
    /* A seek drops what was pushed back. */
    if (on->marks->pushed_back && !read && unread(on->stream) != on->unread)
        on->marks->pushed_back = 0;
    finish(on, call, (struct effect){read, written, kind, false});
}

void streams_end_pushed_back(struct stream_call *on, struct call *call, bool has_pushed)
{
    on->marks->pushed_back += has_pushed;
    finish(on, call, (struct effect){.bytes_only = true});
}

struct effect streams_end_for_good(struct stream_call *on)
{
    unlock(on);
    /* Writing out a full buffer is no work for a metadata server. */
    enum effect_kind kind = on->unwritten < IO_TINY ? EFFECT_METADATA : EFFECT_PLAIN;
    return (struct effect){on->inline_read, on->inline_written, kind, false};
}

static uint64_t first_word(const FILE *stream)
{
    uint64_t word = 0;
    if (span(stream->_IO_buf_base, stream->_IO_read_end) >= sizeof word && !(stream->_flags & IN_BACKUP))
        __builtin_memcpy(&word, stream->_IO_buf_base, sizeof word);
    return word;
}

static int64_t kernel_offset(const FILE *stream)
{
    return SYS(lseek, stream->_fileno, 0, SEEK_CUR);
}

void streams_begin_scan(struct stream_call *on, struct call *call, FILE *stream)
{
    if (!streams_begin(on, call, stream, LOCKED, ANY_AMOUNT))
        return;
    if (!on->marks->scanned_to)
        on->marks->scanned_to = kernel_offset(stream);
    on->read_end = stream->_IO_read_end;
    on->first_word = first_word(stream);
}

/* The kernel is asked only when the buffer may have been filled again. A filling that is missed, as its data
 * looks the same, is counted with the next. */
void streams_end_scan(struct stream_call *on, struct call *call)
{
    const FILE *stream = on->stream;
    if (!stream)
        return;
    call_stop(call);
    uint64_t filled = 0;
    if (unread(stream) >= on->unread || stream->_IO_read_end != on->read_end || !on->first_word ||
        first_word(stream) != on->first_word) {
        int64_t offset = kernel_offset(stream);
        filled = bytes_of(offset - on->marks->scanned_to);
        on->marks->scanned_to = offset;
    }
    uint64_t read = excess(on->unread + filled, unread(stream));
    finish(on, call, (struct effect){.read = read, .kind = kind_of(on, read, 0)});
}

/* Moves a stream's marks to where it stands, and gives the bytes between. It takes no lock, which a thread
 * may hold for ever, and trusts no stream to be open still. */
static bool catch_up(int fd, struct effect *effect, size_t *to_flush)
{
    struct descriptor *descriptor = descriptors_at(fd);
    void *stream = descriptor ? LOAD(&descriptor->marks.stream) : nullptr;
    if (!stream)
        return false;
    struct stream_marks *marks = &descriptor->marks, seen = *marks;
    FILE state[1]; /* NOLINT(misc-non-copyable-objects): it is only looked at */
    if (!sys_peek(state, (uintptr_t)stream, sizeof state) || state->_fileno != fd || state->_mode > 0)
        return false;
    *to_flush = unwritten(state);
    *effect = (struct effect){read_inline(state, &seen), written_inline(state, &seen), .bytes_only = true};
    /* Another thread's call meanwhile counts its own bytes. */
    if (LOAD(&marks->stream) != stream || !REPLACE(&marks->read, &seen.read, state->_IO_read_ptr) ||
        !REPLACE(&marks->written, &seen.written, state->_IO_write_ptr))
        return false;
    effect->read = newly_read(marks, effect->read);
    return true;
}

struct fullest_stream streams_settle_all(struct call *call)
{
    struct fullest_stream fullest = {.fd = -1};
    for (int fd = 0; process.pid && fd < descriptors_end(); fd++) {
        struct effect effect;
        size_t to_flush;
        if (!catch_up(fd, &effect, &to_flush))
            continue;
        if (effect.read || effect.written)
            descriptors_count(call, fd, &effect);
        if (to_flush > fullest.bytes)
            fullest = (struct fullest_stream){fd, to_flush};
    }
    return fullest;
}
