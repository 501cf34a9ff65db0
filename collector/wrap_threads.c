/* Starts sampling in each new thread, and ends it with the thread. */
#include "collector/wrap_threads.h"

#include <pthread.h>
#include <threads.h>

#include "collector/next.h"
#include "collector/process.h"
#include "collector/signal_stack.h"
#include "collector/slots.h"

/* libc keeps a thread's descriptor, which is less than this, at the top of its stack. */
#define DESCRIPTOR_ROOM 8192

static pthread_key_t ending;

static void end_thread(void *argument)
{
    struct thread *thread = argument;
    if (!process_is_measured() || LOAD(&process.ended))
        return;
    thread_end(thread);
    /* The first thread's slot keeps the process's books. */
    if (thread->owns_slot && thread->tid != process.pid)
        slots_release(thread->slot);
    if (signal_stack_remove(thread))
        thread_free(thread);
}

bool wrap_threads_init(struct thread *first)
{
    return pthread_key_create(&ending, end_thread) == 0 && pthread_setspecific(ending, first) == 0;
}

static void *begin_thread(void *argument)
{
    struct thread *thread = argument;
    uintptr_t top = (uintptr_t)pthread_self();
    thread->stack = (struct stack_bounds){top - excess(thread->stack_size, DESCRIPTOR_ROOM), top};
    thread->tid = (int)SYS(gettid);
    pthread_setspecific(ending, thread);
    thread_begin(thread, slots_claim(thread->tid));
    return thread->start(thread->argument);
}

/* Asking for a running thread's stack would allocate, and give each thread a heap of its own. */
static size_t stack_size_of(const pthread_attr_t *attributes)
{
    pthread_attr_t defaults;
    size_t size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

static struct thread *prepare(void *(*start)(void *), void *argument, const pthread_attr_t *attributes)
{
    /* Libraries such as OpenBLAS start threads in constructors that run before ours. */
    process_begin();
    struct thread *thread = process_is_measured() && !LOAD(&process.ended) ? thread_allocate() : nullptr;
    if (thread) {
        thread->start = start;
        thread->argument = argument;
        thread->stack_size = stack_size_of(attributes);
        thread->feigned_mask = this_thread ? this_thread->feigned_mask : 0;
    }
    return thread;
}

EXPORTED int pthread_create(pthread_t *restrict id, const pthread_attr_t *restrict attributes,
                            void *(*start)(void *), void *restrict argument)
{
    struct thread *thread = prepare(start, argument, attributes);
    int result =
        NEXT(pthread_create)(id, attributes, thread ? begin_thread : start, thread ? thread : argument);
    if (thread && result != 0)
        thread_free(thread);
    return result;
}

/* A C11 thread returns an int where the other returns a pointer, in the same register. */
#define AS(type, function) ((type)(void (*)(void))(function))

EXPORTED int thrd_create(thrd_t *id, thrd_start_t start, void *argument)
{
    struct thread *thread = prepare(AS(void *(*)(void *), start), argument, nullptr);
    int result =
        NEXT(thrd_create)(id, thread ? AS(thrd_start_t, begin_thread) : start, thread ? thread : argument);
    if (thread && result != thrd_success)
        thread_free(thread);
    return result;
}
