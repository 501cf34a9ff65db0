/* expand PROFILE: prints what the planner is asked to count for it, under the shipped sets. */
#include <stdio.h>

#include "policy/decide.h"

int main(int, char **argv)
{
    static struct spec spec;
    struct error error;
    if (policy_parse_profile(nullptr, POLICY_USER_UNKNOWN, argv[1], &spec, &error) < 0) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    puts(spec.counted);
    return 0;
}
