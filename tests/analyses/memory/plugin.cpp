/* Says whether it gets the operator new that it brings. */
#include <cstdio>
#include <cstdlib>

static int calls;

void *operator new(std::size_t size)
{
    calls++;
    return std::malloc(size);
}

void operator delete(void *block) noexcept
{
    std::free(block);
}

void operator delete(void *block, std::size_t) noexcept
{
    std::free(block);
}

[[gnu::constructor]] static void use_new()
{
    char *volatile block = new char;
    delete block;
    std::printf("%d\n", calls);
}
