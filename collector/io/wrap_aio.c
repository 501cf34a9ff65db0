/* POSIX's asynchronous calls. The C library's threads do the work past the wrappers, so a request's bytes are
 * counted when the program collects its result. Only the time that the program spends in the calls counts. */
#include <aio.h>

#include "collector/io/descriptors.h"
#include "collector/io/wrap.h"

/* The library records every request's operation in its block, with this bit for the 64-bit forms. */
#define LARGE_OPERATION 128

static void count_result(struct call *call, const struct aiocb *request, ssize_t result)
{
    if (process.pid && !this_thread && result > 0)
        ledger_note("bytes of asynchronous I/O that SIGEV_THREAD functions collected are not counted");
    int operation = request->aio_lio_opcode & ~LARGE_OPERATION;
    descriptors_count(call, request->aio_fildes,
                      &(struct effect){.read = operation == LIO_READ ? bytes_of(result) : 0,
                                       .written = operation == LIO_WRITE ? bytes_of(result) : 0,
                                       .bytes_only = true});
}

/* Before the call, after which a notified thread may free the requests. */
static int first_descriptor(const struct aiocb *const *list, int count)
{
    for (int i = 0; i < count; i++)
        if (list[i] && list[i]->aio_lio_opcode != LIO_NOP)
            return list[i]->aio_fildes;
    return -1;
}

#define CALL(name, parameters, arguments, descriptor)                                                        \
    WRAPPER(int, name, parameters)                                                                           \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        int fd = call.thread ? (descriptor) : -1;                                                            \
        call_start(&call);                                                                                   \
        int result = next arguments;                                                                         \
        call_stop(&call);                                                                                    \
        descriptors_count(&call, fd, PLAIN);                                                                 \
        return result;                                                                                       \
    }

#define SUBMIT(name) CALL(name, (struct aiocb * request), (request), request->aio_fildes)
#define SYNC(name) CALL(name, (int mode, struct aiocb *request), (mode, request), request->aio_fildes)
#define SUBMIT_LIST(name)                                                                                    \
    CALL(name, (int mode, const struct aiocb *const *list, int count, void *event),                          \
         (mode, list, count, event), first_descriptor(list, count))
#define WAIT(name)                                                                                           \
    CALL(name, (const struct aiocb *const *list, int count, const void *timeout), (list, count, timeout),    \
         first_descriptor(list, count))
#define COLLECT(name)                                                                                        \
    TIMED(ssize_t, name, (struct aiocb * request), (request), count_result(&call, request, result))

SUBMIT(aio_read)
SUBMIT(aio_read64)
SUBMIT(aio_write)
SUBMIT(aio_write64)
SYNC(aio_fsync)
SYNC(aio_fsync64)
SUBMIT_LIST(lio_listio)
SUBMIT_LIST(lio_listio64)
WAIT(aio_suspend)
WAIT(aio_suspend64)
COLLECT(aio_return)
COLLECT(aio_return64)
