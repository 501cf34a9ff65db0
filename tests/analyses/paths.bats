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
