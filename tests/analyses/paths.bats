#!/usr/bin/env bats
# The call paths that all probes count by.
load analyses

@test "every call is counted at its exact path, through frames of every kind, in threads, handlers and coroutines" {
    for flags in -O2 '-O2 -fno-omit-frame-pointer'; do
        # shellcheck disable=SC2086 # several flags
        gcc $flags -std=gnu23 -g -pthread -o walks "$ROOT/tests/analyses/paths/walks.c"
        profiled io ./walks written | sort >expected
        rankprof export results --format folded --metric io_bytes_written |
            sed -En 's/;go_on//g; s/;take_walks//; s/^.*;((main|in_[a-z]+)(;(plain|twin|dynamic|realigned|large)){5});[^;]*write /\1 /p' |
            awk '{ count[$1] += $2 } END { for (path in count) print path, count[path] }' | sort >measured
        (($(wc -l <expected) > 6000))
        diff expected measured
    done
}

@test "the time of a wrapper is <rankprof>'s, and not that of the code which calls it" {
    gcc -O2 -g -o putting -x c - <<'END'
#include <stdio.h>
#include <time.h>
int main(void)
{
    FILE *file = fopen("written", "w");
    for (unsigned i = 1; i % 4096 || clock() < CLOCKS_PER_SEC / 2; i++)
        if (fputc('x', file) && i % 1000000 == 0)
            rewind(file);
}
END
    profiled io ./putting
    view_shows functions 'row(function="<rankprof>").exclusive > 2 * row(function="main").exclusive'
    rankprof report results | grep '% is <rankprof> itself'
}
