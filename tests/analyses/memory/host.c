/* A C program that loads each of its arguments privately, as Python does. */
#include <dlfcn.h>

int main(int, char **argv)
{
    while (*++argv)
        if (!dlopen(*argv, RTLD_NOW | RTLD_LOCAL))
            return 1;
    return 0;
}
