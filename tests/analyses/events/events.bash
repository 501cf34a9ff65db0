# What the tests of events and of counters share.
# shellcheck shell=bash disable=SC2034
load analyses

TRAFFIC=$BATS_FILE_TMPDIR/traffic
PLANNER=$PREFIX/lib/rankprof/rankprof-events

compile_traffic() {
    gcc -std=gnu23 -O2 -g -D_GNU_SOURCE -I"$ROOT" -no-pie -pthread -o "$TRAFFIC" "$ROOT/tests/analyses/events/traffic.c"
}

# stores_to INDEX: the event that counts the stores to that element of `watched`, exactly.
stores_to() {
    printf 'mem:0x%x/8:w' $((0x$(nm "$TRAFFIC" | awk '$3 == "watched" { print $1 }') + 8 * $1))
}

need_event() {
    rankprof events "$1" >/dev/null || skip "$(rankprof events "$1" | sed -n 's/.* since /no '"${1%%:*}"' event: /p' | head -1)"
}

need_breakpoints() {
    need_event "$(stores_to 0)"
}

need_papi() {
    [[ $(rankprof events perf::CYCLES) != *"built without PAPI"* ]] || skip "rankprof was built without PAPI"
}

# notes: those of results/, each on one line.
notes() {
    "$PYTHON" -c 'import h5py; print(*h5py.File("results/profile.h5")["notes/text"].asstr()[:], sep="\n")'
}

# site TEXT: makes it the policy.
site() {
    export RANKPROF_CONFIG=$BATS_TEST_TMPDIR/rankprof.conf
    (umask 022 && printf '%s\n' "$1" >"$RANKPROF_CONFIG")
}
