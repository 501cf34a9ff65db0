#!/usr/bin/env bats
load helpers

# Compares every byte of inlined.c's `outer` with what binutils says.
check_inlined_frames() {
    python "$1" <<'END'
import re
program = sys.argv[1]
sample_everywhere(program, ["outer"])
found = tables.frames()
source = os.path.join(os.environ["PYTHONPATH"], "programs", "inlined.c")
assert {file for chain in found.values() for _, file, _ in chain} == {source}
deepest = {tuple((name, line) for name, _, line in chain) for chain in found.values() if len(chain) == 3}
assert {(("innermost", 8), ("middle", 14), ("outer", line)) for line in (19, 20)} <= deepest, deepest
if "split" not in program and "clang" not in program:
    text = spools.output_of("addr2line", "-aife", program, *map(hex, found))
    for address, frames in re.findall(r"^(0x\w+)\n((?:[a-z].*\n.*\n)+)", text, re.M):
        wanted = [(name, int(line)) for name, line in re.findall(r"(\w+)\n.*:(\d+)", frames)]
        assert [(name, line) for name, _, line in found.pop(int(address, 16))] == wanted, address
    assert not found
functions = tables.read("profile.h5", "functions")
assert sorted((row.name, row.line) for row in functions) == [("innermost", 6), ("middle", 11), ("outer", 17)]
contexts = [(functions[row.function].name, row.inlined) for row in tables.read("profile.h5", "contexts")]
assert sorted(contexts) == [("innermost", 1)] * 2 + [("middle", 1)] * 2 + [("outer", 0)], contexts
END
}

all_names() {
    python "$1" <<'END'
sample_everywhere(sys.argv[1], symbols(sys.argv[1]))
print(*sorted(tables.function_names()), sep="\n")
END
}

has_line() {
    grep -qxF "$1" <<<"$output"
}

@test "inlined frames, files and lines agree with addr2line" {
    for flags in -g "-gdwarf-4 -no-pie" "-g -gz"; do
        # shellcheck disable=SC2086
        gcc -O2 $flags -o program "$SOURCES/inlined.c"
        check_inlined_frames program
    done
}

@test "inlined frames are found in clang's and in split debug information" {
    clang-22 -std=gnu23 -O1 -g -o by_clang "$SOURCES/inlined.c"
    check_inlined_frames by_clang
    gcc -O2 -g -gsplit-dwarf -o split "$SOURCES/inlined.c"
    check_inlined_frames split
}

@test "a source path that is relative to the build folder becomes absolute and clean" {
    mkdir build src
    cp "$SOURCES/leaves.c" src
    (cd build && gcc -O1 -g -o ../program ./../src/leaves.c)
    python <<<'sample_everywhere("program", ["leaf_a"])'
    [ "$(column functions file)" = "$PWD/src/leaves.c" ]
}

@test "an inlined lambda is in the file that defines it" {
    g++ -std=gnu++23 -O2 -g -o program "$SOURCES/shapes.cpp"
    python <<'END'
sample_everywhere("program", ["main"])
row, = (row for row in tables.read("profile.h5", "functions") if "operator()" in row.name)
assert row.file.endswith("/shapes.cpp"), row
END
}

@test "C++ names are demangled, overloads stay apart, and clones join their function" {
    g++ -std=gnu++23 -O2 -g -o program "$SOURCES/shapes.cpp"
    run -0 all_names program
    has_line "geometry::Grid<double>::corner(int) const"
    has_line "geometry::hidden"
    strip --strip-debug program
    for output in "$output" "$(all_names program)"; do
        has_line "geometry::Grid<double>::sum(int) const"
        has_line "geometry::scale(int)"
        has_line "geometry::scale(double)"
    done
}

@test "Fortran names are readable, with and without debug information" {
    gfortran -O0 -g -fopenmp -o program "$SOURCES/heat.f90"
    run -0 all_names program
    has_line solver::relax
    has_line solver::relax._omp_fn.0
    has_line legacy
    has_line heat
    has_line heat::show
    strip --strip-debug program
    run -0 all_names program
    has_line solver::relax
    has_line solver::relax._omp_fn.0
    has_line legacy
    has_line MAIN
    has_line show
}

@test "stripped code is grouped by its unwind tables, and never under a neighbour's name" {
    gcc -O1 -fno-toplevel-reorder -falign-functions=64 -shared -fPIC -o whole.so "$SOURCES/leaves.c"
    strip -o library.so whole.so
    python <<'END'
table = symbols("whole.so")
(named, named_size), (hidden, hidden_size) = table["leaf_a"], table["leaf_hidden"]
assert named + named_size < hidden < table["leaf_b"][0]
samples = [Sample(0, 1, [(0, address)]) for address in range(named, hidden + hidden_size)]
stage("merge", "profile.h5", fold("n0", [rank(0, samples, [module("library.so")])]))
for address, [(name, _, _)] in tables.frames().items():
    if address < named + named_size:
        assert name == "leaf_a"
    else:
        assert name == f"library.so+{min(address, hidden):#x}", (name, address)
END
}

@test "a stripped static program, whose unwind tables have no index, is grouped too" {
    gcc -O1 -static -o whole "$SOURCES/leaves.c"
    strip -o program whole
    python <<'END'
names = ["leaf_a", "leaf_hidden", "main"]
sample_everywhere("program", names, symbols_from="whole")
assert tables.function_names() == {f"program+{symbols('whole')[name][0]:#x}" for name in names}
END
}

@test "the symbols that a stripped binary keeps compressed are used" {
    gcc -O1 -o whole "$SOURCES/leaves.c"
    objcopy --only-keep-debug whole symbols
    head -c 300000 /dev/zero >>symbols
    xz symbols
    objcopy --strip-all --add-section .gnu_debugdata=symbols.xz whole program
    python <<<'sample_everywhere("program", ["leaf_hidden"], symbols_from="whole")'
    [ "$(column functions name)" = leaf_hidden ]
}

@test "long names and source lines are cut between characters" {
    python <<'END'
name = "é" * 600
with open("long.c", "w") as file:
    file.write(f"int {name}(void) {{ return 0; }}\nint  {name}z(void) {{ return 1; }}\nint main(void) {{}}\n")
spools.output_of("gcc", "-g", "-o", "program", "long.c")
sample_everywhere("program", [name, name + "z"])
found = tables.function_names()
assert len(found) == 2 and all(len(each.encode()) <= 1024 and each.startswith("é" * 500) for each in found)
lines = [row.text for row in tables.read("profile.h5", "sources")]
assert len(lines) == 3 and "\ufffd" not in "".join([*lines, *found]), lines
END
}

@test "PLT stubs are named after their targets" {
    for flags in -Wl,-z,lazy "-fcf-protection -Wl,-z,ibtplt" -no-pie; do
        # shellcheck disable=SC2086
        gcc -O1 $flags -o program "$SOURCES/inlined.c" -Wl,-s 2>/dev/null || skip "no such options on this processor"
        python <<'END'
import re
stubs = re.findall(r"^(\w+) <(\w+@plt)>:", spools.output_of("objdump", "-d", "program"), re.M)
wanted = {int(address, 16) + offset: name for address, name in stubs for offset in (0, 5)}
stage("merge", "profile.h5", fold("n0", [rank(0, [Sample(0, 1, [(0, at)]) for at in wanted], [module("program")])]))
assert {address: chain[0][0] for address, chain in tables.frames().items()} == wanted
assert "clock@plt" in wanted.values()
END
    done
}

@test "the vDSO is named, unless it is another kernel's" {
    python <<'END'
import ctypes, re
start, end = (int(word, 16) for word in re.search(r"(\w+)-(\w+) .*\[vdso\]", open("/proc/self/maps").read()).groups())
with open("vdso", "wb") as file:
    file.write(ctypes.string_at(start, end - start))
address = int(re.search(r"^(\w+) . \w*clock_getres", spools.output_of("nm", "-D", "vdso"), re.M).group(1), 16)
ours = {**module("vdso"), "path": "[vdso]"}
for described, name in ((ours, r"\w*clock_getres"), ({**ours, "build_id": [1, 2, 3]}, r"\[vdso\]\+0x\w+")):
    stage("merge", "profile.h5", fold("n0", [rank(0, [Sample(0, 1, [(0, address)])], [described])]))
    assert re.fullmatch(name, *tables.function_names()), tables.function_names()
END
}

@test "a deleted or rebuilt binary never gets another build's names" {
    for id in sha1 none; do
        gcc -O1 -g -Wl,--build-id=$id -o program "$SOURCES/leaves.c"
        python <<'END'
spools.write_spool("spool", [rank(0, [Sample(0, 1, [(0, symbols("program")["leaf_a"][0])])], [module("program")])])
END
        reduce() { "$STAGE" fold spool n0 n0.part && "$STAGE" merge profile.h5 n0.part; }
        reduce
        [ "$(column functions name)" = leaf_a ]
        gcc -O1 -g -Wl,--build-id=$id -DVARIANT=2 -o program "$SOURCES/leaves.c"
        reduce
        [[ $(column functions name) == program+0x* ]]
        [ "$(column modules problem)" = "$PWD/program is now another build than the one that ran" ]
        rm program
        reduce
        [[ $(column functions name) == program+0x* ]]
        [ "$(column modules problem)" = "$PWD/program cannot be read: No such file or directory" ]
    done
}

@test "a binary that only one node can see is named at its fold" {
    gcc -O1 -g -o program "$SOURCES/leaves.c"
    python <<'END'
given = rank(0, [Sample(0, 1, [(0, symbols("program")["leaf_a"][0])])], [module("program")])
seeing = fold("n1", [given])
os.remove("program")
stage("merge", "profile.h5", fold("n0", [{**given, "rank": 1}]), seeing)
assert tables.function_names() == {"leaf_a"}
row, = tables.read("profile.h5", "modules")
assert (row.naming, row.problem) == (3, ""), row
END
}

@test "a binary on shared storage is read at the merge alone, with the same result" {
    gcc -O2 -g -o program "$SOURCES/inlined.c"
    gcc -shared -fPIC -o on_nfs.so "$SOURCES/on_nfs.c"
    python <<<'sample_everywhere("program", ["outer"])'
    LD_PRELOAD=$PWD/on_nfs.so "$STAGE" fold n0.spool n0 n0.part
    [ "$(column locations naming n0.part | sort -u | xargs)" = 0 ]
    "$STAGE" merge shared.h5 n0.part
    cmp profile.h5 shared.h5
}

@test "modules say whether they have debug information and were optimised" {
    facts() {
        gcc "$@" -o program "$SOURCES/leaves.c"
        python <<<'sample_everywhere("program", ["leaf_a"])'
        echo "$(column modules naming) $(column modules unoptimized) $(column functions unoptimized)"
    }
    [ "$(facts -g)" = "3 1 1" ]
    [ "$(facts -g -O2 -O0)" = "3 1 1" ]
    [ "$(facts -g -O0 -O2)" = "3 0 0" ]
    [ "$(facts -g -O2 -gno-record-gcc-switches)" = "3 0 0" ]
    [ "$(facts -O0)" = "2 0 0" ]
}

@test "a real run is named down to its hot line, with the source around it" {
    gcc -O2 -g -o program "$SOURCES/inlined.c"
    mkdir spool
    LD_PRELOAD=$PREFIX/lib/rankprof/librankprof.so RANKPROF_SPOOL=$PWD/spool RANKPROF_TASK=0:0:1 ./program
    "$STAGE" fold spool n0 n0.part
    "$STAGE" merge profile.h5 n0.part
    python <<'END'
names = [row.name for row in tables.read("profile.h5", "functions")]
rows = {names[row.function]: row for row in tables.read("profile.h5", "statistics/functions")}
assert rows["middle"].inclusive_sum > 0.15e9 and rows["main"].inclusive_sum >= rows["middle"].inclusive_sum
assert rows["innermost"].exclusive_sum > 0
assert [row.line for row in tables.read("profile.h5", "sources") if "the hot line" in row.text] == [8]
END
    "$STAGE" -n merge profile.h5 n0.part
    [ -z "$(column sources text)" ]
}
