# shellcheck shell=bash disable=SC2034
load ../helpers

export BUILD
export PYTHONPATH=$ROOT/tests/reducer
unset DEBUGINFOD_URLS
STAGE=$BUILD/tests/reducer/stage
SOURCES=$ROOT/tests/reducer/programs

# Runs the Python on standard input, with this folder's modules at hand.
python() {
    "$PYTHON" -c "import os, sys, spools, tables
from spools import Sample, deal, fold, module, random_ranks, rank, sample_everywhere, stage, symbols
$(cat)" "$@"
}

# Prints one column of a table of profile.h5, or of the file named third.
column() {
    h5dump -y -w 1 -A 0 -d "/$1/$2" "${3-profile.h5}" | sed -n '/^ *DATA {$/,/^ *}$/ { /^ *\(DATA {\|}\)$/d; s/^ *"\?//; s/\(\\000\)*"\?,\?$//; p; }'
}

one_cpu() {
    taskset -cp $$ | grep -o '[0-9]*$'
}

build_leaves() {
    gcc -O1 -o "$BATS_FILE_TMPDIR/leaves" "$SOURCES/leaves.c"
    export LEAVES=$BATS_FILE_TMPDIR/leaves
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}
