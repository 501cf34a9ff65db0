# Programs to profile and checks of results, with or without a scheduler.
# shellcheck shell=bash
load ../helpers

# install_programs FOLDER: work.c as work, work-openmpi and work-mpich, built once for the whole run.
install_programs() {
    local built=$BATS_RUN_TMPDIR/programs mpi flags=(-O2 -g -I"$ROOT" "$ROOT/tests/slurm/work.c")
    if mkdir "$built" 2>/dev/null; then
        cc -o "$built/work" "${flags[@]}"
        for mpi in openmpi mpich; do "mpicc.$mpi" -DWITH_MPI -o "$built/work-$mpi" "${flags[@]}"; done
    fi
    install -D -t "$1" "$built"/*
}

# eventually COMMAND...: waits until it succeeds, for at most PATIENCE seconds.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE-120}))
    until "$@" &>/dev/null; do
        ((SECONDS < deadline)) || { echo "never happened: $*" && return 1; }
        sleep 0.1
    done
}

# ready COUNT: waits until that many ranks of `work wait` have worked.
ready() {
    local rank
    for ((rank = 0; rank < $1; rank++)); do eventually test -e "ready.$rank"; done
}

digest() { "$PYTHON" "$ROOT/tests/slurm/digest.py" "$@"; }

# same ACTUAL LINE...
same() { diff <(printf '%s\n' "${@:2}") <(echo "$1"); }

# contains TEXT PART...
contains() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || { printf 'no "%s" in:\n%s\n' "$part" "$1" && return 1; }
    done
}

is_finished() { same "$(ls -A "$1")" profile.h5 report.html report.txt; }

# has_steps FOLDER LINE...: it holds the three files and no more, with these steps; see digest.py.
has_steps() {
    is_finished "$1"
    same "$(digest "$1")" "${@:2}"
}
