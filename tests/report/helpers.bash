# shellcheck shell=bash
load ../slurm/results

export BUILD ROOT
export PYTHONPATH=$ROOT/tests/report:$ROOT/tests/reducer
export PATH=$BATS_FILE_TMPDIR:$PATH
unset COLUMNS NO_COLOR DEBUGINFOD_URLS

# compile NAME SOURCE COMPILER [OPTION...]: puts a program of programs/ into PATH.
compile() { "$3" -O2 -g -I"$ROOT" -o "$BATS_FILE_TMPDIR/$1" "$ROOT/tests/report/programs/$2".* "${@:4}"; }

# Runs the Python on standard input, with reports.py at hand.
python() { "$PYTHON" -c "from reports import *
$(cat)" "$@"; }

# profile FOLDER COMMAND...
profile() { rankprof run --profile=hotspots,quiet -o "$1" -- "${@:2}"; }

# finds FOLDER NAME... [-- TEXT...]: it has these findings, and their words hold the texts. Those that a busy
# machine causes count only when they are named.
finds() { "$PYTHON" -c 'import reports, sys; reports.check_findings(*sys.argv[1:])' "$@"; }
