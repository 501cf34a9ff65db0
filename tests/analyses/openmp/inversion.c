/* Takes two locks in both orders, which ThreadSanitizer reports unless they were only tried. */
#include <pthread.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

static void *take_both(void *first)
{
    pthread_mutex_lock(&locks[(long)first]);
    pthread_mutex_lock(&locks[!first]);
    pthread_mutex_unlock(&locks[0]);
    pthread_mutex_unlock(&locks[1]);
    return nullptr;
}

int main(void)
{
    for (long first = 0; first < 2; first++) {
        pthread_t thread;
        pthread_create(&thread, nullptr, take_both, (void *)first);
        pthread_join(thread, nullptr);
    }
}
