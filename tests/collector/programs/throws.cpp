// Samples land in the C++ runtime's unwinder, and a thread leaves through it.
#include <atomic>
#include <cstdio>
#include <pthread.h>
#include <stdexcept>
#include <thread>

#include "tests/collector/burn.h"

namespace
{
std::atomic<bool> done;

DISTINCT void fail(int depth)
{
    if (depth == 0 && !done)
        throw std::runtime_error("expected");
    if (depth > 0)
        fail(depth - 1);
    NO_TAIL_CALL();
}

void throw_and_catch()
{
    while (!done) {
        try {
            fail(10);
        } catch (const std::runtime_error &) { // NOLINT(bugprone-empty-catch): only the throw matters
        }
    }
}

struct Farewell {
    ~Farewell()
    {
        std::puts("unwound");
    }
};

void *leave(void *result)
{
    Farewell farewell;
    pthread_exit(result);
}
} // namespace

extern "C" DISTINCT void marked_work()
{
    BURN(200);
}

int main()
{
    std::thread first(throw_and_catch), second(throw_and_catch);
    marked_work();
    done = true;
    first.join();
    second.join();
    pthread_t thread;
    return pthread_create(&thread, nullptr, leave, nullptr) || pthread_join(thread, nullptr);
}
