#!/usr/bin/env bats
# rankprof export, read back by the tools that it is for.
load helpers

export FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -o solver "$BATS_TEST_DIRNAME/solver.c"
    measure solved ./solver 10 10 10
    measure lammps mpirun.openmpi -n 2 lmp -var steps 15 -in "$ROOT/bench/lennard-jones.lammps" -log none -screen none
    "$BUILD/tests/viewer/make_profile" odd.h5 1 2 10 30 20 0 $'; 12\nfn=(1) \xff'
}

@test "flamegraph.pl draws folded stacks with the report's totals" {
    python <<'EOF'
for run in ("solved", "lammps", "odd.h5"):
    agree(run, read_folded(run), ["inclusive"])
stacks = [line.rpartition(" ")[0] for line in export("lammps", "folded").splitlines()]
assert len(stacks) == len(set(stacks))
assert ";main;solve;solve;solve;smooth " in export("solved", "folded")
EOF
}

@test "go tool pprof has the report's functions, lines and inlined frames" {
    python <<'EOF'
for run in ("odd.h5", "lammps", "solved"):
    agree(run, read_pprof(run), ["exclusive", "inclusive"])
line = rows("report", "solved", "--view", "lines", "--function", "fill")[0]
listing = output_of("go", "tool", "pprof", "-top", "-lines", "-unit=ns", "exported")
assert listing.startswith("File: solver\n"), listing
assert any(row.split()[0] == f"{round(line['exclusive'] * 1e9)}ns" and row.endswith(f"solver.c:{line['line']} (inline)")
           for row in listing.splitlines()), listing
EOF
}

@test "callgrind_annotate has the report's functions and lines, with recursion counted once" {
    python <<'EOF'
for run in ("odd.h5", "lammps", "solved"):
    agree(run, read_callgrind(run), ["exclusive", "inclusive"])
line = rows("report", "solved", "--view", "lines", "--function", "smooth")[0]
listing = output_of("callgrind_annotate", "--auto=yes", "--show-percs=no", "exported")
assert any(row.split() == [f"{round(line['exclusive'] * 1e9):,}", "WORK(time);"] for row in listing.splitlines()), listing
EOF
}

@test "ranks can be chosen, and add up to the whole" {
    python <<'EOF'
total = lambda *options: sum(int(line.split()[-1]) for line in export("lammps", "folded", *options).splitlines())
assert total("--rank", "0") + total("--rank", "1") == total() > total("--rank", "0") > 0
EOF
}

@test "a total that would overflow other tools' nanoseconds is written in microseconds" {
    PYTHONPATH=$PYTHONPATH:$ROOT/tests/reducer python <<'EOF'
from spools import Sample, fold, module, rank, stage, symbols
samples = [Sample(0, 10**18, [(0, symbols("solver")["main"][0])])]
stage("merge", "huge.h5", fold("n0", [rank(number, samples, [module("solver")]) for number in range(20)]))
assert export("huge.h5", "folded") == f"main {20 * 10**15}\n"
assert "events: microseconds" in export("huge.h5", "callgrind")
EOF
}

@test "--redact leaves folders out of every format" {
    for format in folded pprof callgrind; do
        rankprof export solved --format "$format" --redact | zcat -f >redacted
        grep -q smooth redacted
        run -1 grep -e "$BATS_TEST_DIRNAME" -e "$PWD" -e /usr/ redacted
    done
    rankprof export solved --format pprof | zcat | grep -q "$PWD"
}

@test "an output file is private, and never the profile" {
    rankprof export solved --format callgrind -o private.out
    [[ $(stat -c %a private.out) == 600 ]]
    cp odd.h5 kept.h5
    run -1 rankprof export odd.h5 --format folded -o ./odd.h5
    run -1 rankprof export odd.h5 --format folded -o solved/profile.h5
    [[ $output == *"will not write over"* ]]
    cmp odd.h5 kept.h5
}

@test "mistakes and failed writes are reported" {
    run -2 rankprof export solved
    [[ $output == *"choose a --format"* ]]
    run -2 rankprof export solved --format pporf
    [[ $output == *"'pprof'"* ]]
    run -2 script -qec "rankprof export solved --format pprof" /dev/null
    [[ $output == *"not for a terminal"* ]]
    run -1 rankprof export solved --format folded --rank 7
    run -1 rankprof export solved --format pprof -o absent/file
    [[ $output == *"cannot write absent/file"* ]]
    run -1 rankprof export solved --format folded -o /dev/full
    [[ $output == *"No space left"* ]]
}
