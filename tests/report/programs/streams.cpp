// Formats numbers into memory, or with an argument into that file.
#include <ctime>
#include <fstream>
#include <sstream>

template <class Stream> __attribute__((noinline)) static void print_numbers(Stream &&stream)
{
    for (int i = 0; i % 10000 || std::clock() < CLOCKS_PER_SEC * 4 / 10; i++) {
        stream << i * 0.37 << ' ';
        if (i % 20 == 0)
            stream.seekp(0);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        print_numbers(std::ofstream(argv[1]));
    else
        print_numbers(std::ostringstream());
}
