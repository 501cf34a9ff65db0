#!/usr/bin/env bats
# rankprof diff, on programs whose times are known.
# shellcheck disable=SC2154 # run sets stderr
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O0 -g -o solver "$BATS_TEST_DIRNAME/solver.c"
    gcc -O1 -g -DREVISED -o solver-2 "$BATS_TEST_DIRNAME/solver.c"
    strip -o stripped solver
    strip -o stripped-2 solver-2
    mpicc.openmpi -O1 -g -o amdahl "$BATS_TEST_DIRNAME/amdahl.c"
    measure new ./solver-2 40 30 0 &
    local new=$!
    measure old ./solver 10 0 30
    wait "$new"
    measure one mpirun.openmpi -n 1 ./amdahl
    measure two mpirun.openmpi -n 2 ./amdahl
}

@test "functions are matched between builds, and the changes add up to that of the total" {
    python <<'EOF'
table = rows("diff", "old", "new")
found = by_function(table)
assert [row["function"] for row in table[:2]] == ["fill", "validate"], table
near(found["fill"]["exclusive_change"], 0.3, 0.05)
near(found["assemble"]["inclusive_change"], 0.3, 0.05)
near(found["smooth"]["exclusive_change"], 0, 0.05)
near(found["solve"]["inclusive_after"], 0.3, 0.05)
assert found["validate"]["exclusive_before"] == 0 and found["validate"]["exclusive_relative"] is None
assert found["fill"]["line"] > 100
for side, run in (("before", "old"), ("after", "new")):
    report = rows("report", run, "--view", "functions")
    near(sum(row[f"exclusive_{side}"] for row in table), sum(row["exclusive"] for row in report))
    near(found["smooth"][f"exclusive_{side}"], by_function(report)["smooth"]["exclusive"])
EOF
}

@test "call paths show a change that cancels in its function" {
    python <<'EOF'
paths = by_path(rows("diff", "old", "new", "--view", "top-down"))
near(paths["main;solve;solve;solve;smooth"]["exclusive_change"], 0.3, 0.05)
near(paths["main;refine;smooth"]["exclusive_change"], -0.3, 0.05)
under = by_path(rows("diff", "old", "new", "--view", "top-down", "--function", "refine"))
assert "main;refine;smooth" in under and "main;assemble" not in under, under
EOF
}

@test "the text gives a verdict, and only the changes that stand out" {
    run -0 rankprof diff old new
    [[ ${lines[0]} == "Verdict  CPU time rose 2."?"-fold"* && $output == *"largest rise is in"*fill* ]]
    [[ ${output%By call path*} != *smooth* && ${output#*By call path} == *refine*smooth* ]]
    run -0 rankprof diff new old --view functions --inclusive --top 1
    [[ ${lines[2]} == *-0.[45]?" s"*main* ]]
    run -0 rankprof diff old old
    [[ $output == *"is about the same"*"No change stands out"* ]]
}

@test "every table format has the same rows" {
    python <<'EOF'
import csv, io, xml.etree.ElementTree as xml
names = [row["function"] for row in rows("diff", "old", "new")]
written = lambda kind: output_of("rankprof", "diff", "old", "new", "--format", kind)
assert [row["function"] for row in csv.DictReader(io.StringIO(written("csv")))] == names
assert len(xml.fromstring(written("xml"))) == len(names)
assert "solver.c:" in written("gcc") and "fill" in written("gcc").splitlines()[0]
summary = rows("diff", "old", "new", "--view", "summary")
near(summary["total_after"] - summary["total_before"], 0.5, 0.06)
assert len(summary["functions"]) == len(names)
EOF
}

@test "stripped code is compared by address within a build, and by module between builds" {
    measure bare ./stripped 10 0 0
    measure bare-again ./stripped 10 0 0
    measure bare-2 ./stripped-2 10 0 0
    python <<'EOF'
top = max(rows("diff", "bare", "bare-again"), key=lambda row: row["exclusive_before"])
assert top["function"].startswith("stripped+0x") and top["exclusive_after"] > 0.05, top
top = rows("diff", "bare", "bare-2")[0]
assert top["function"] == "<unnamed code in stripped-2>" and top["exclusive_before"] > 0.05, top
assert "module by module" in " ".join(output_of("rankprof", "diff", "bare", "bare-2").split())
EOF
}

@test "functions of one name in different files stay apart" {
    for file in left right; do
        printf '%s\n' '#include <time.h>' 'static volatile int sink;' \
            'static void work(int ms) { for (clock_t end = clock() + ms * 1000; clock() < end;)' \
            '    for (int i = 0; i < 200000; i++) sink++; }' "void $file(int ms) { work(ms); }" >"$file.c"
    done
    echo 'void left(int), right(int); int main(int n, char **v) { (n > 1 ? left : right)(150); }' >both.c
    gcc -O0 -g -o both both.c left.c right.c
    echo 'void left(int), right(int); int main(void) { left(150); right(150); }' >both.c
    gcc -O0 -g -o each both.c left.c right.c
    measure right-only ./both
    measure left-and-right ./each
    python <<'EOF'
found = {row["file"].split("/")[-1]: row for row in rows("diff", "right-only", "left-and-right", "--function", "work")}
near(found["left.c"]["exclusive_change"], 0.15, 0.04)
near(found["right.c"]["exclusive_change"], 0, 0.04)
EOF
}

@test "strong scaling blames the repeated work, and the losses add up to the lost efficiency" {
    python <<'EOF'
summary = rows("diff", "one", "two", "--scaling", "strong", "--view", "summary")
found = by_function(summary["functions"])
near(found["repeated"]["exclusive_change"], 0.3, 0.06)
near(found["divided"]["exclusive_change"], 0, 0.06)
near(sum(row["exclusive_loss"] for row in found.values()), 1 - summary["scaling_efficiency"])
assert summary["verdict"].startswith("Strong scaling from 1 to 2 cores") and "<idle>" in found
assert "MPI_Init" in found and not any(name.startswith("opal_") for name in found), list(found)
assert len(rows("diff", "one", "two", "--inside-calls")) > len(found)
EOF
}

@test "weak scaling expects the same time in each rank" {
    python <<'EOF'
found = by_function(rows("diff", "one", "two", "--scaling", "WEAK"))
near(found["repeated"]["exclusive_change"], 0, 0.08)
near(found["divided"]["exclusive_expected"], 1.2, 0.08)
near(found["divided"]["exclusive_change"], -0.6, 0.08)
EOF
    run -0 rankprof diff one two
    [[ $output == *"--scaling strong or weak"* ]]
}

@test "scaling efficiency is the ratio of the runs' core times, also between steps of one job" {
    "$BUILD/tests/viewer/make_profile" 4.h5 2 4 10 30 10 0 ""
    "$BUILD/tests/viewer/make_profile" 16.h5 1 16 10 30 10 0 ""
    python <<'EOF'
efficiency = lambda *words: rows("diff", *words, "--view", "summary")["scaling_efficiency"]
near(efficiency("4.h5", "16.h5", "--scaling", "strong"), 0.25)
near(efficiency("4.h5", "16.h5", "--scaling", "weak"), 1)
steps = rows("diff", "4.h5", "4.h5", "--step", "s00001,s00000", "--view", "summary")
assert steps["total_before"] < steps["total_after"] and steps["scaling_efficiency"] is None
EOF
    run -0 rankprof diff 4.h5 16.h5 --scaling strong --fail-above 76
    run -3 --separate-stderr rankprof diff 4.h5 16.h5 --scaling strong --fail-above 74
    [[ $stderr == *"75.0% of the run is lost"* ]]
}

@test "--fail-above judges the total, or the chosen functions" {
    run -3 --separate-stderr rankprof diff old new --fail-above 50%
    [[ $stderr == *"CPU time grew by 1"*"limit of 50%" && $output == Verdict* ]]
    run -0 rankprof diff old new --fail-above 200 --metric cpu_time
    run -0 rankprof diff new old --fail-above 0 --metric cpu_time
    run -0 rankprof diff old old --fail-above 0
    run -0 rankprof diff old new --fail-above 0 --function smooth
    run -3 rankprof diff old new --fail-above 150 --function assemble
    run -3 --separate-stderr rankprof diff old new --fail-above 1000 --function validate
    [[ $stderr == *"grew from nothing"* ]]
}

@test "--fail-above sees a run that got slower without using the CPU" {
    measure awake ./solver 5 0 0
    measure sleepy ./solver 0 0 0 150
    run -3 --separate-stderr rankprof diff awake sleepy --fail-above 20
    [[ $stderr == *"elapsed time grew"* ]]
    run -0 rankprof diff awake sleepy --fail-above 20 --metric cpu_time
}

@test "runs of which only some ranks were measured are not judged against whole ones" {
    rankprof run --profile=quiet,rank=0 -o half mpirun.openmpi -n 2 ./amdahl
    run -1 --separate-stderr rankprof diff two half --fail-above 5
    [[ $stderr == *"cannot judge"*"--rank"* ]]
    run -0 rankprof diff two half --fail-above 50 --rank 0 --metric cpu_time
    run -1 rankprof diff one half --scaling strong
    [[ $output == *"only some of half"* ]]
}

@test "a run that was killed does not pass for a faster one" {
    run -137 measure killed sh -c 'kill -KILL $$'
    run -1 --separate-stderr rankprof diff old killed --fail-above 5
    [[ $stderr == *"cannot judge"*killed* ]]
}

@test "--redact leaves out folders" {
    run -0 rankprof diff "$PWD/old" "$PWD/new" --view summary --format json
    [[ $output == *"$BATS_TEST_DIRNAME"* ]]
    for format in text json; do
        run -0 rankprof diff "$PWD/old" "$PWD/new" --view summary --format "$format" --redact
        [[ $output == *solver.c* && $output != *"$BATS_TEST_DIRNAME"* && $output != *"$PWD"* ]]
    done
}

@test "a comparison reads no memory that it has not written" {
    valgrind --quiet --error-exitcode=9 rankprof diff one two --scaling weak --inside-calls
}

@test "mistakes are refused by name" {
    refused() {
        run "-$1" rankprof diff "${@:3}"
        [[ $output == *"$2"* ]]
    }
    echo text >foreign.h5
    refused 2 "name two runs" old
    refused 2 "'strong'" old new --scaling strnog
    refused 2 "percentage" old new --fail-above -5
    refused 2 "top-down" old new --view tree
    refused 1 absent old absent
    refused 1 foreign.h5 foreign.h5 new
    refused 1 "old: " old new --step 9
    refused 1 "no function of either run" old new --function nothing
    refused 1 "rankprof report" old new --format html
}

@test "a metric that only another step has is refused in reports, comparisons and exports" {
    "$BUILD/tests/viewer/make_profile" --analyses steps.h5 3 4 5 10 5 0 ""
    for metric in io_calls event; do
        for command in "report steps.h5" "diff steps.h5 steps.h5" "export steps.h5 --format folded"; do
            # shellcheck disable=SC2086 # several words
            run -1 rankprof $command --metric $metric --step s00002
            [[ $output == *"step s00002 has no $metric, but step s00000 has"* ]]
        done
    done
    run -0 rankprof report steps.h5 --metric event --step s00001
    [[ ${lines[0]} == "Functions: "*" event events in 4 ranks"* ]]
}
