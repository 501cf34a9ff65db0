# What the tests of the analyses share. Each has a .bats file here, and its programs in a folder of its name.
# shellcheck shell=bash
load ../collector/collector

# profiled PROFILE COMMAND...: leaves the results in results/.
profiled() {
    rm -rf results
    rankprof run --profile="$1,quiet" -o results "${@:2}"
}

# view_shows 'VIEW [OPTION...]' EXPRESSION...: each holds for that view of results/; see view_holds.py.
view_shows() {
    local options
    read -ra options <<<"$1"
    rankprof report results --format csv --view "${options[@]}" | "$PYTHON" "$ROOT/tests/analyses/view_holds.py" "${@:2}"
}
