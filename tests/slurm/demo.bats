#!/usr/bin/env bats
# The demo, and the cluster that users who are not root get.
# shellcheck disable=SC2016,SC2154
load results

setup() {
    unshare --pid --fork --mount-proc --net true 2>/dev/null || skip "needs root, and the right to make namespaces"
}

# alone COMMAND...: runs it where no other process is, and then lists those that it has left.
alone() {
    unshare --pid --fork --mount-proc bash -c '"$@" || exit; sleep 0.2; echo "left:$(ps -e -o comm= | grep -vx -e bash -e ps -e grep)."' bash "$@" 3>&-
}

@test "the demo finds the imbalance, keeps its results and leaves no process" {
    run -0 alone "$ROOT/scripts/demo"
    contains "$output" "--profile=hotspots" "Load imbalance" compute_forces "left:."
    results=$(sed -n 's/^The results are in \(.*\): .*/\1/p' <<<"$output")
    is_finished "$results"
    rm -r "$results"
}

@test "a user who is not root gets a cluster that profiles, and that leaves no process" {
    # Not nobody, whose name Slurm 26.05 keeps for "no user".
    local user=(setpriv --reuid daemon --regid daemon --clear-groups) folder
    "${user[@]}" test -x "$PREFIX/bin/rankprof" || skip "other users cannot enter $PREFIX"
    folder=$(mktemp -d /tmp/rankprof-test.XXXXXX)
    install_programs "$folder"
    chown daemon "$folder"
    cd "$folder"
    run alone "${user[@]}" sh -ec '"$0" start . $$; "$0" run . me login srun -N2 --profile=hotspots ./work; "$0" stop .' \
        "$ROOT/scripts/cluster"
    mv "$folder" "$BATS_TEST_TMPDIR/cluster"
    contains "$output" Verdict "left:."
    has_steps "$BATS_TEST_TMPDIR/cluster/rankprof-1" "0 work: 0@n1 1@n2"
}
