// Spends its time in the standard library's templates, in a thread.
#include <ctime>
#include <map>
#include <string>
#include <thread>

__attribute__((noinline)) static size_t count_words()
{
    std::map<std::string, int> counts;
    for (size_t i = 0; i % 10000 || std::clock() < CLOCKS_PER_SEC * 4 / 10; i++)
        counts["a word that is too long for its string " + std::to_string(i * 7919 % 100003)]++;
    return counts.size();
}

int main()
{
    size_t count = 0;
    std::thread([&] { count = count_words(); }).join();
    return count == 0;
}
