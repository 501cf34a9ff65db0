/* One piece of work beside the caller's. A zeroed struct is idle. */
#pragma once

#include <pthread.h>

struct background {
    pthread_t thread;
    bool running;
};

/* If no thread can be had, the work is done at once. */
static inline void background_start(struct background *background, void *(*work)(void *), void *argument)
{
    background->running = pthread_create(&background->thread, nullptr, work, argument) == 0;
    if (!background->running)
        work(argument);
}

static inline void background_wait(struct background *background)
{
    if (background->running)
        pthread_join(background->thread, nullptr);
    background->running = false;
}
