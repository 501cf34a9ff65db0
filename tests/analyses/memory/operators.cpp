/* Every form of new allocates 3 MB and keeps 1 MB. */
#include <cstdint>
#include <new>
#include <vector>

constexpr std::size_t MB = 1'000'000;
constexpr std::align_val_t aligned{64};
static void *volatile block;

#define FORM(name, allocation, ...)                                                                          \
    extern "C" [[gnu::noinline]] void name()                                                                 \
    {                                                                                                        \
        std::size_t size = 2 * MB;                                                                           \
        block = allocation;                                                                                  \
        __VA_ARGS__;                                                                                         \
        size = MB;                                                                                           \
        block = allocation;                                                                                  \
    }

#define FORMS(name, new, delete)                                                                             \
    FORM(name##_plain, new (size), delete (block))                                                           \
    FORM(name##_sized, new (size), delete (block, size))                                                     \
    FORM(name##_nothrow, new (size, std::nothrow), delete (block, std::nothrow))                             \
    FORM(name##_aligned, new (size, aligned), delete (block, aligned))                                       \
    FORM(name##_sized_aligned, new (size, aligned), delete (block, size, aligned))                           \
    FORM(name##_aligned_nothrow, new (size, aligned, std::nothrow), delete (block, aligned, std::nothrow))   \
    static void name()                                                                                       \
    {                                                                                                        \
        name##_plain(), name##_sized(), name##_nothrow();                                                    \
        name##_aligned(), name##_sized_aligned(), name##_aligned_nothrow();                                  \
    }

FORMS(by_object, operator new, operator delete)
FORMS(by_array, operator new[], operator delete[])

extern "C" [[gnu::noinline]] void in_vector()
{
    std::vector<char> bytes(4 * MB);
    block = bytes.data();
}

extern "C" [[gnu::noinline]] void in_small_pieces()
{
    for (int i = 0; i < 1'000'000; i++) {
        block = operator new(1000);
        operator delete(block);
    }
}

int main()
{
    try {
        block = operator new(SIZE_MAX / 4);
        return 1;
    } catch (const std::bad_alloc &) {
        by_object();
        by_array();
        in_vector();
        in_small_pieces();
    }
}
