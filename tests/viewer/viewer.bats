#!/usr/bin/env bats
# report.html, in Chromium.
load ../helpers

setup_file() {
    "$ROOT/scripts/install-node-tools"
    cd "$BATS_FILE_TMPDIR" || return
    mpicc.openmpi -O0 -g -o uneven "$BATS_TEST_DIRNAME/uneven.c"
    rankprof run --profile=quiet -o real mpirun.openmpi -n 3 ./uneven
}

setup() {
    REAL=$BATS_FILE_TMPDIR/real
    cd "$BATS_TEST_TMPDIR" || return
}

in_browser() {
    node "$BATS_TEST_DIRNAME/$1.js" "${@:2}"
}

# [ANALYSED=1] make_page NAME STEPS RANKS FUNCTIONS POINTS VALUES BINS TEXT
make_page() {
    "$BUILD/tests/viewer/make_profile" ${ANALYSED:+--analyses} "$1.h5" "${@:2}"
    rankprof report "$1.h5" --format html >"$1.html"
    (($(stat -c %s "$1.html") < 5000000))
}

@test "every view of a real run has the figures of the text report" {
    in_browser figures "$REAL"
}

@test "numbers that lie halfway are rounded as in the text report" {
    node "$BATS_TEST_DIRNAME/rounding.js"
}

@test "the page works by keyboard, keeps its place, has two themes, and reads without scripts" {
    in_browser controls "$REAL"
}

@test "names that look like markup stay text" {
    local text=$'</script><!--<img src=x onerror=alert(1)>"\'&amp;\\u0041${x}é'
    ANALYSED=1 make_page names 3 4 20 60 30 10 "$text"
    in_browser names names.html "$text"
}

@test "100,000 ranks and 100,000 call paths fit in 5 MB, pruned in the open, with right totals" {
    ANALYSED=1 make_page large 1 100000 30000 100000 8 1 ""
    in_browser large large.h5 large.html
}

@test "odd pages fit and open: long names in many steps, broken text, no samples, nothing, pauses, chosen ranks" {
    ANALYSED=1 make_page long 9 4 800 1500 1000 2 $'\xff\xc3\n\e[31m\xe2\x80\xae'"$(printf '</%.0s' {1..1000})"
    grep -qF 'f00000????[31m???' long.html
    rankprof run --profile=quiet -o brief true
    rankprof run --profile=quiet,rank=5 -o none true
    rankprof run --profile=quiet,paused -o paused sleep 0.1
    rankprof report "$REAL" --format html --rank 1-2 >some.html
    in_browser opens long.html "opens 8 of the 9 steps" brief/report.html "Too little CPU time" \
        none/report.html "nothing was measured" some.html "2 of 3 ranks" paused/report.html "0 s measured of"
}

@test "--format html heeds --step, and refuses what one page cannot be" {
    make_page steps 3 2 5 10 5 0 ""
    [[ $(grep -c 'data-step="' steps.html) == 3 ]]
    [[ $(rankprof report steps.h5 --format html --step s00002 | grep -o 'data-step="[^"]*') == 'data-step="s00002' ]]
    run -1 --separate-stderr rankprof report "$REAL" --format html --view lines
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == *"no --view"* && -z $output ]]
}

@test "--redact leaves source, folders, arguments and user names out of the file" {
    ANALYSED=1 make_page whole 2 4 5 10 5 0 ""
    grep -q secret whole.html
    grep -q private whole.html
    rankprof report "$PWD/whole.h5" --format html --redact >redacted.html
    run -1 grep -e secret -e private -e "$PWD" redacted.html
    grep -q f00000 redacted.html
}
