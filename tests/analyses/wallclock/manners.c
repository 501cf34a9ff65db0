/* Prints what the wrapped calls return in their odd cases, which must not change. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SHOW(call)                                                                                           \
    do {                                                                                                     \
        errno = EDOM;                                                                                        \
        long result = (long)(call);                                                                          \
        printf("%s: %ld, errno %d\n", #call, result, errno);                                                 \
    } while (0)

static void *lock_and_end(void *mutex)
{
    pthread_mutex_lock(mutex);
    return nullptr;
}

static void lock_twice(int type, int robustness)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t mutex;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutex_init(&mutex, &attributes);
    if (robustness == PTHREAD_MUTEX_ROBUST) {
        pthread_t owner;
        pthread_create(&owner, nullptr, lock_and_end, &mutex);
        pthread_join(owner, nullptr);
    }
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    if (robustness == PTHREAD_MUTEX_ROBUST)
        SHOW(pthread_mutex_lock(&mutex));
}

#ifdef __x86_64__
/* The older kind is a pointer, and what lies after it is the program's. */
int old_wait(void **condition, pthread_mutex_t *mutex, const struct timespec *until);
__asm__(".symver old_wait, pthread_cond_timedwait@GLIBC_2.2.5");

static void use_old_condition(pthread_mutex_t *mutex)
{
    void *words[8] = {};
    SHOW(old_wait(words, mutex, &(struct timespec){1, 0}));
    for (int i = 0; i < 8; i++)
        putchar(words[i] ? '1' : '0');
    puts("");
}
#else
#define use_old_condition(mutex)
#endif

int main(void)
{
    lock_twice(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
    lock_twice(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    lock_twice(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_ROBUST);
    pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    SHOW(pthread_rwlock_wrlock(&rwlock));
    SHOW(pthread_rwlock_rdlock(&rwlock));

    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    SHOW(pthread_cond_timedwait(&condition, &mutex, &(struct timespec){1, 0}));
    use_old_condition(&mutex);

    struct stat status;
    SHOW(usleep(1000));
    SHOW(read(-1, &status, 1));
    int file = open(".", O_TMPFILE | O_WRONLY, 0500);
    SHOW(file < 0 || fstat(file, &status) < 0 ? 0 : status.st_mode);
    SHOW(printf("%.1f %d %d %d %d %d %d %.1Lf %s\n", 1.5, 1, 2, 3, 4, 5, 6, 2.5L, "end"));
    SHOW(execl("/nowhere", "nowhere", nullptr));
    fflush(stdout);
    execle("/bin/sh", "sh", "-c", "echo $0 $* $WORD", "1", "2", "3", "4", nullptr,
           (char *[]){"WORD=5", nullptr});
}
