/* Replaces only some operators. The C++ library's others lead to them, and the pieces are freed past
 * rankprof. */
#include <cstdlib>
#include <new>

static char *volatile pool;

[[gnu::noinline]] void *operator new(std::size_t)
{
    return pool;
}

void operator delete(void *) noexcept
{
}

void operator delete(void *, std::size_t) noexcept
{
}

int main()
{
    pool = static_cast<char *>(std::malloc(5'000'000));
    void *volatile piece = operator new(1'000'000, std::nothrow);
    operator delete(piece);
    piece = operator new[](1'000'000);
    operator delete[](piece);
}
