/* Finds a lock busy, and gives up at once. */
#include <pthread.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *try_lock(void *)
{
    pthread_mutex_timedlock(&lock, &(struct timespec){});
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, try_lock, NULL);
    pthread_join(thread, NULL);
    return nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
}
