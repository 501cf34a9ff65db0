# For the tests that need a real PBS with two moms; docs/pbs.md says how to run them.
# shellcheck shell=bash disable=SC2034
load ../helpers

# shellcheck disable=SC2016 # expanded in the job
BUSY='i=0; while [ $i -lt 200000 ]; do i=$((i + 1)); done'
PAUSE='touch paused; until [ -e go ]; do sleep 0.2; done'
TWO_NODES=(-l select=2:ncpus=1 -l place=scatter)

# Sets ABSENT to the reason why these tests cannot run, or else makes the folder WORK in the user's home.
find_pbs() {
    local conf=${PBS_CONF_FILE-/etc/pbs.conf}
    export ABSENT='' WORK='' PBS_BIN='' JOB_USER=${RANKPROF_PBS_USER-$(id -un)}
    [[ -r $conf ]] && PBS_BIN=$(sed -n 's/^PBS_EXEC=//p' "$conf")/bin && PATH=$PATH:$PBS_BIN
    if [[ ! $PBS_BIN ]] || ! timeout 20 qstat -B &>/dev/null; then
        ABSENT="no real PBS is reachable"
    elif [[ $JOB_USER == root ]]; then
        ABSENT="PBS runs no job of root's; set RANKPROF_PBS_USER"
    else
        WORK=$(as_user mktemp -d "$(getent passwd "$JOB_USER" | cut -d: -f6)/rankprof-test-XXXXXX")
    fi
}

enter_work() {
    [[ ! $ABSENT ]] || skip "$ABSENT"
    as_user mkdir "$WORK/$BATS_TEST_NUMBER"
    cd "$WORK/$BATS_TEST_NUMBER" || return
    touch "$BATS_TEST_TMPDIR/jobs"
}

delete_jobs() {
    [[ ! $ABSENT ]] || return 0
    local job
    while read -r job; do
        as_user qdel "$job" &>/dev/null || true
        await has_left "$job"
    done <"$BATS_TEST_TMPDIR/jobs"
}

as_user() {
    if [[ $JOB_USER == "$(id -un)" ]]; then
        "$@"
    else
        HOME=$(getent passwd "$JOB_USER" | cut -d: -f6) USER=$JOB_USER \
            setpriv --reuid "$JOB_USER" --regid "$(id -g "$JOB_USER")" --init-groups "$@"
    fi
}

await() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || { echo "in vain: $*" >&2 && return 1; }
        sleep 0.2
    done
}

has_left() { ! qstat "$1" &>/dev/null; }

# Of the last job. qstat folds long values with a tab.
attribute() { qstat -f "$JOB" | sed -z 's/\n\t//g' | sed -n "s/^    $1 = //p"; }

# submit SCRIPT OPTION...: sets JOB, and RESULTS to its folder. Its streams go to the files out and err.
submit() {
    # shellcheck disable=SC2016 # expanded in the job
    JOB=$(printf 'cd "$PBS_O_WORKDIR"; PATH=$PATH:%s\n%s\n' "$PBS_BIN:$PREFIX/bin" "$1" |
        as_user qsub -S /bin/sh -m n -o out -e err "${@:2}") || return
    echo "$JOB" >>"$BATS_TEST_TMPDIR/jobs"
    RESULTS=rankprof-${JOB%%[^0-9]*}
}

finish() {
    await has_left "$JOB"
    tail -n +1 out err 2>/dev/null || true
}

run_job() { submit "$@" && finish; }

has_results() { [[ $(cd "${1-$RESULTS}" && echo *) == "profile.h5 report.html report.txt" ]]; }

# The values of one column of a CSV table on standard input, joined by spaces.
column_of() {
    "$PYTHON" -c 'import csv, sys; print(*(row[sys.argv[1]] for row in csv.DictReader(sys.stdin)))' "$1"
}

# of_ranks COLUMN [OPTION...]
of_ranks() { as_user rankprof report "$RESULTS" --view ranks --format csv "${@:2}" | column_of "$1"; }

is_on_two_hosts() { [[ $(of_ranks host "$@" | tr ' ' '\n' | sort -u | wc -l) == 2 ]]; }
