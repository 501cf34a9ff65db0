#include "collector/io/files.h"
#include "collector/io/streams.h"
#include "collector/probe.h"

static void begin_thread(struct thread *thread)
{
    if (thread->tid != process.pid)
        return;
    files_begin_process();
    /* After a fork, what the streams have done so far is the parent's. */
    streams_settle_all(&(struct call){});
}

static void end_process(void)
{
    if (this_thread && this_thread->owns_slot && steering_is_open())
        streams_settle_all(&(struct call){.thread = this_thread, .frame = __builtin_frame_address(0)});
}

PROBE(io) = {.begin_thread = begin_thread, .end_process = end_process};
