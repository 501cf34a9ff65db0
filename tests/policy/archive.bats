#!/usr/bin/env bats
# `rankprof jobs`, on the stored sample of the archive's first format. The sample is never changed.
load ../slurm/results

setup() {
    ME=$(id -un) OWN=$BATS_TEST_TMPDIR/archive/$EUID
    export RANKPROF_CONFIG=$BATS_TEST_TMPDIR/rankprof.conf TZ=UTC
    umask 022
    mkdir "$BATS_TEST_TMPDIR/archive"
    cp -r --no-preserve=mode "$ROOT/tests/data/archive-1/4001" "$OWN"
    echo "archive = \"$BATS_TEST_TMPDIR/archive\" figures_expiry = 36500d" >"$RANKPROF_CONFIG"
}

listed() { rankprof jobs --format csv "$@" | "$PYTHON" -Sc 'import csv, sys; print(*[row[0] for row in csv.reader(sys.stdin)][1:])'; }

@test "archive: every field of format 1 is read" {
    rankprof jobs --format json | "$PYTHON" "$BATS_TEST_DIRNAME/archive_sample.py" "$ME"
}

@test "archive: a record of format 1 is found by its job's id, also after the archive has moved" {
    run -0 rankprof report 4 --view functions --format csv
    [[ ${lines[1]} == relax,solver,* ]]
    run -0 rankprof report 4.server.example --view ranks --format csv
    [[ ${lines[1]} == 0,n1,* && ${lines[2]} == 1,n2,* ]]
    run -0 rankprof report 4 --format html
}

@test "jobs: sorts, with unknown figures last" {
    same "$(listed)" "4 14[2] 12_7 13"
    same "$(listed --sort efficiency)" "14[2] 4 12_7 13"
    same "$(listed --sort wasted --top 2)" "12_7 14[2]"
    same "$(listed --sort max_rss --top 1)" 13
    same "$(listed --top all)" "4 14[2] 12_7 13"
}

@test "jobs: filters by user, account, partition, program and date" {
    same "$(listed --user "$ME" --account PHYS*)" "4 12_7"
    same "$(listed --user 60001)" ""
    same "$(listed --queue workq)" "14[2]"
    same "$(listed --program '*.exe')" "14[2] 13"
    same "$(listed --since 2025-04-01 --until 2025-04-07)" "14[2] 12_7"
    same "$(listed --since 7d)" ""
    # Job 12_7 was run again and ended in April, so its first attempt is no job of March.
    same "$(listed --until 2025-03-31)" 13
}

@test "jobs: mistakes are named" {
    run -2 rankprof jobs --since 01/02/2025
    contains "$output" "'01/02/2025' is not a time"
    run -2 rankprof jobs --sort efficency
    contains "$output" efficiency
    : >"$RANKPROF_CONFIG"
    run -1 rankprof jobs
    contains "$output" "keeps no archive"
}

@test "jobs: damaged lines are counted and left out, and users' text stays text" {
    printf '2\tnewer\t\n1\t9\t1745000001\t1\t\t\t\t\t\t\t1\t1\t1\t1\t1\t1\t1\tinf\t\n' >>"$OWN/2025-04.tsv"
    printf '1\t\033[2J\t1745000001\t1\t\t\t\t\033[2J\t\t\t\t\t\t\t\t\t\t\t\n' >>"$OWN/2025-04.tsv"
    run -0 --separate-stderr rankprof jobs
    # shellcheck disable=SC2154 # set by run
    contains "$stderr" "left out 2 entries"
    contains "$output" "5 jobs, with 24.1 core-hours wasted"
    [[ $output != *$'\033[2J'* && $(rankprof jobs --format csv 2>/dev/null) != *,=cmd* ]]
}

@test "jobs: what has expired is not listed, and --expire removes it" {
    echo "archive = \"$BATS_TEST_TMPDIR/archive\"" >"$RANKPROF_CONFIG"
    touch -d '29 days ago' "$OWN/records/4/profile.h5"
    mv "$OWN/2025-03.tsv" "$OWN/2020-03.tsv"
    rankprof jobs --expire
    [[ -e $OWN/records/4 && ! -e $OWN/2020-03.tsv ]]
    touch -d '31 days ago' "$OWN/records/4/profile.h5"
    echo "figures_expiry = 1d" >>"$RANKPROF_CONFIG"
    same "$(listed)" ""
    rankprof jobs --expire
    same "$(cd "$OWN" && find . -mindepth 1 | sort)" ./records ./swept
}
