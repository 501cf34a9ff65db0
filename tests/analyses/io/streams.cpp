// Copies standard input to a file, and that back to standard output.
#include <fstream>
#include <iostream>
#include <string>

int main()
{
    std::ofstream out("copy");
    for (std::string word; std::cin >> word;)
        out << word << '\n';
    out.close();
    std::ifstream in("copy");
    for (std::string line; std::getline(in, line);)
        std::cout << line << '\n';
}
