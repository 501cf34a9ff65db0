/* Functions for made-up samples to lie in. It is never run. */
#include <stdlib.h>

#ifndef VARIANT
#define VARIANT 1
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define LEAF(name, linkage)                                                                                  \
    __attribute__((noinline, used)) linkage int name(int number)                                             \
    {                                                                                                        \
        return abs(number * __LINE__) + VARIANT;                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

LEAF(leaf_a, extern)
LEAF(leaf_hidden, static)
LEAF(leaf_b, extern)
LEAF(leaf_c, extern)
LEAF(leaf_d, extern)
LEAF(leaf_e, extern)

int main(int argc, char **argv)
{
    return leaf_a(argc) + (int)strtol(argv[0], nullptr, 10);
}
