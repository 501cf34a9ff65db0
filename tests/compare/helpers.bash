# shellcheck shell=bash
load ../helpers

export PYTHONPATH=$ROOT/tests/compare
export BUILD

# Runs the Python on standard input, with this folder's modules at hand.
python() {
    "$PYTHON" -c "from checks import *
from readers import *
$(cat)" "$@"
}

# measure FOLDER COMMAND...
measure() {
    rankprof run --profile=quiet -o "$@"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}
