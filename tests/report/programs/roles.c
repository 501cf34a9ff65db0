/* Two threads with a job each, side by side. */
#include <pthread.h>

#include "tests/collector/burn.h"

static DISTINCT void *produce(void *argument)
{
    BURN(300);
    return argument;
}

int main(void)
{
    pthread_t producer;
    pthread_create(&producer, nullptr, produce, nullptr);
    BURN(300);
    return pthread_join(producer, nullptr);
}
