# Loaded by every bats file: finds what scripts/build made.
# shellcheck shell=bash disable=SC2034
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$ROOT/build
PREFIX=$BUILD/prefix
PROGRAMS=$BUILD/tests/programs
PYTHON=/usr/bin/python3 # the one that Debian's numpy and h5py serve

export PATH=$PREFIX/bin:$PATH
export PYTHONPATH=$ROOT/tests PYTHONDONTWRITEBYTECODE=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
