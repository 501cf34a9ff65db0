/* Each of three threads touches 300 pages more than the one before. */
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
#pragma omp parallel for num_threads(3) schedule(static, 1)
    for (size_t thread = 0; thread < 3; thread++) {
        size_t page = (size_t)getpagesize(), size = page * 300 * (thread + 1);
        volatile char *memory = mmap(nullptr, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise((void *)memory, size, MADV_NOHUGEPAGE);
        for (size_t at = 0; at < size; at += page)
            memory[at] = 1;
    }
    return 0;
}
