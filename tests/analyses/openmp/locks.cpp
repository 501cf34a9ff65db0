// locks CASE: waits for the C library's locks, and prints what it measured or what the calls returned.
#include <atomic>
#include <cerrno>
#include <mutex>
#include <pthread.h>
#include <shared_mutex>
#include <string_view>
#include <thread>
#include <unistd.h>

#include "tests/analyses/openmp/clocked.h"

namespace
{
using namespace std::chrono_literals;

// Calls `take` while another thread holds the lock.
template <typename Hold, typename Take, typename Release>
[[gnu::always_inline]] inline void contend(const char *name, Hold hold, Take take, Release release)
{
    std::atomic<int> stage = 0;
    std::jthread holder([&] {
        hold();
        stage = 1;
        while (stage != 2)
            usleep(100);
        usleep(30000);
        release();
    });
    while (stage != 1)
        usleep(100);
    stage = 2;
    double start = now();
    take();
    tell(name, now() - start);
}

pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_spinlock_t spinlock;
std::mutex mutex;
std::timed_mutex timed;

#define TAKER(name, ...)                                                                                     \
    [[gnu::noinline]] void name()                                                                            \
    {                                                                                                        \
        __VA_ARGS__;                                                                                         \
        STAY;                                                                                                \
    }
TAKER(take_mutex, std::scoped_lock guard(mutex))
TAKER(take_timed, std::unique_lock guard(timed, 10s))
TAKER(take_to_read, pthread_rwlock_rdlock(&rwlock), pthread_rwlock_unlock(&rwlock))
TAKER(take_to_write, pthread_rwlock_wrlock(&rwlock), pthread_rwlock_unlock(&rwlock))
TAKER(take_spinlock, pthread_spin_lock(&spinlock), pthread_spin_unlock(&spinlock))
TAKER(take_free, for (int i = 0; i < 100000; i++) std::scoped_lock guard(mutex))

void kinds()
{
    pthread_spin_init(&spinlock, 0);
    auto unlock = [] { pthread_rwlock_unlock(&rwlock); };
    contend("mutex", [] { mutex.lock(); }, take_mutex, [] { mutex.unlock(); });
    contend("timed", [] { timed.lock(); }, take_timed, [] { timed.unlock(); });
    contend("read", [] { pthread_rwlock_wrlock(&rwlock); }, take_to_read, unlock);
    contend("write", [] { pthread_rwlock_rdlock(&rwlock); }, take_to_write, unlock);
    contend(
        "spin", [] { pthread_spin_lock(&spinlock); }, take_spinlock, [] { pthread_spin_unlock(&spinlock); });
    take_free();
}

pthread_mutex_t *made(int type, int robustness, int protocol)
{
    static pthread_mutex_t mutexes[8];
    static int count;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    pthread_mutex_init(&mutexes[count], &attributes);
    return &mutexes[count++];
}

#define SHOW(call)                                                                                           \
    do {                                                                                                     \
        errno = 1234;                                                                                        \
        int result = call;                                                                                   \
        printf("%s: %d, errno %d\n", #call, result, errno);                                                  \
    } while (0)

void results()
{
    const timespec past = {1, 0}, malformed = {1, -1};
    pthread_mutex_t *robust = made(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
    std::jthread([&] { pthread_mutex_lock(robust); }).join();
    SHOW(pthread_mutex_lock(robust));
    SHOW(pthread_mutex_unlock(robust));
    SHOW(pthread_mutex_lock(robust));
    SHOW(pthread_mutex_lock(robust));
    for (int protocol : {PTHREAD_PRIO_NONE, PTHREAD_PRIO_INHERIT}) {
        pthread_mutex_t *checked = made(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, protocol);
        SHOW(pthread_mutex_lock(checked));
        SHOW(pthread_mutex_lock(checked));
        SHOW(pthread_mutex_timedlock(checked, &past));
        pthread_mutex_t *recursive = made(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED, protocol);
        for (int i = 0; i < 2; i++)
            SHOW(pthread_mutex_lock(recursive));
        for (int i = 0; i < 3; i++)
            SHOW(pthread_mutex_unlock(recursive));
    }
    pthread_mutex_t *plain = made(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
    SHOW(pthread_mutex_clocklock(plain, CLOCK_PROCESS_CPUTIME_ID, &past));
    SHOW(pthread_mutex_timedlock(plain, &malformed));
    SHOW(pthread_mutex_timedlock(plain, &malformed));
    SHOW(pthread_mutex_timedlock(plain, &past));
    SHOW(pthread_rwlock_timedwrlock(&rwlock, &malformed));
    SHOW(pthread_rwlock_timedwrlock(&rwlock, &past));
    SHOW(pthread_rwlock_rdlock(&rwlock));
    SHOW(pthread_rwlock_wrlock(&rwlock));
}

[[gnu::noinline]] void take_turns()
{
    for (int i = 0; i < 25; i++) {
        {
            std::scoped_lock guard(mutex);
            usleep(5000);
        }
        usleep(200);
    }
}
} // namespace

int main(int argc, char **argv)
{
    std::string_view name = argc == 2 ? argv[1] : "";
    if (name == "kinds")
        kinds();
    if (name == "results")
        results();
    if (name == "turns")
        std::jthread first(take_turns), second(take_turns);
}
