/* Its constructor runs before the collector's. It allocates 7 MB there, and frees 2 MB and later 4 MB. */
#include <cstdlib>

static void *volatile block;
static char *volatile kept;

extern "C" [[gnu::constructor]] void fill_tables()
{
    block = std::malloc(2'000'000);
    std::free(block);
    kept = new char[1'000'000];
    block = std::malloc(4'000'000);
}

[[gnu::destructor]] static void drop_tables()
{
    std::free(block);
}
