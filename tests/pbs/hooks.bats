#!/usr/bin/env bats
# The installer and the hooks, with the real rankprof, against the doubles of qmgr and the pbs module.
load ../helpers

unit_tests() {
    PYTHONPATH=$BATS_TEST_DIRNAME:$BATS_TEST_DIRNAME/double "$PYTHON" -m unittest -v "$1"
}

@test "pbs: install, check and uninstall can be repeated, and spare what is the site's" {
    unit_tests install_test
}

@test "pbs: the server's hook admits, refuses and reserves, and no fault of it touches other jobs" {
    unit_tests server_test
}

@test "pbs: the moms' hook measures and reports a job, and runs the site's epilogue" {
    unit_tests mom_test
}

@test "pbs: reduce, report, pause and resume reach the nodes from a login host" {
    unit_tests reach_test
}
