/* A library that starts an idle thread as it is loaded, which is before the collector can unwind. */
#include <pthread.h>
#include <unistd.h>

static void *idle(void *)
{
    while (pause() < 0) {
    }
    return nullptr;
}

__attribute__((constructor)) static void start_pool(void)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, idle, nullptr);
    usleep(10000);
}
