#!/usr/bin/env bats
# The views' numbers: against an independent computation on random ranks, and on real programs.
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -O1 -o leaves "$ROOT/tests/reducer/programs/leaves.c"
    python <<<'import reference; reference.make("leaves", "random.h5")'
    compile alone alone cc
    profile alone.results alone
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

@test "functions and imbalance under every selection, with recursion counted once" {
    python <<'END'
from reference import *
for step in "01":
    for options, selected, member_of in SELECTIONS:
        samples = list(filter(selected, samples_of("leaves", step)))
        functions = rows("random.h5", "functions", "--step", step, *options)
        assert sorted(row["function"] for row in functions) == sorted({n for s in samples for n in s.names})
        assert [row["exclusive"] for row in functions] == sorted((r["exclusive"] for r in functions), reverse=True)
        for row in functions:
            check_statistics(row, "exclusive", samples, member_of, lambda s: s.names[-1] == row["function"])
            check_statistics(row, "inclusive", samples, member_of, lambda s: row["function"] in s.names)
        uneven = rows("random.h5", "imbalance", "--step", step, "--inclusive", *options)
        assert len(uneven) == len(functions) and uneven[0]["saving"] == max(row["saving"] for row in uneven)
        for row in uneven:
            check_statistics(row, "inclusive", samples, member_of, lambda s: row["function"] in s.names)
            assert near(row["saving"], row["inclusive_max"] - row["inclusive_mean"])
END
}

@test "top-down, bottom-up and modules under every selection" {
    python <<'END'
from reference import *
for options, selected, member_of in SELECTIONS:
    samples = list(filter(selected, samples_of("leaves", "1")))
    tree = rows("random.h5", "top-down", "--step", "1", *options)
    own, expected = collections.Counter(), collections.Counter()
    for row, path in zip(tree, paths_of(tree)):
        own[path] += row["exclusive"]
        below = sum(child["inclusive"] for child in tree if child["parent"] == row["id"])
        assert near(row["inclusive"], row["exclusive"] + below, 1e-7), row
    for sample in samples:
        expected[sample.names] += sample.seconds
    assert all(near(own[path], expected[path], 1e-7) for path in {*own, *expected})
    hot = [row for row in tree if row["hot"]]
    assert hot and [row["id"] for row in hot] == [row["depth"] for row in hot] == list(range(len(hot)))

    tree = rows("random.h5", "bottom-up", "--step", "1", "--depth", "3", *options)
    assert {row["depth"] for row in tree} == {0, 1, 2}
    for row, path in zip(tree, paths_of(tree)):
        chain = path[::-1]
        check_statistics(row, "exclusive", samples, member_of, lambda s: s.names[-len(chain):] == chain)
        check_statistics(row, "inclusive", samples, member_of,
                         lambda s: any(s.names[at:at + len(chain)] == chain for at in range(len(s.names))))

    row = next(row for row in rows("random.h5", "modules", "--step", "1", *options) if row["module"] == "leaves")
    check_statistics(row, "exclusive", samples, member_of, lambda s: s.names[-1].startswith("leaf"))
    check_statistics(row, "inclusive", samples, member_of, lambda s: any(n.startswith("leaf") for n in s.names))
END
}

@test "ranks, nodes and threads, whole and narrowed to a function or module" {
    python <<'END'
from reference import *
samples = samples_of("leaves", "0")
name = samples[0].names[-1]
for view, count, belongs in [
        ("ranks", RANKS, lambda row, s: s.rank == row["rank"]),
        ("nodes", HOSTS, lambda row, s: f"n{HOSTS - 1 - s.rank % HOSTS}" == row["host"]),
        ("threads", len({s[:2] for s in samples}), lambda row, s: s[:2] == (row["rank"], row["thread"]))]:
    for option, value, wanted in [("--function", name, name.__eq__), ("--module", "lea*", lambda n: "<" not in n)]:
        table = rows("random.h5", view, "--step", "0", option, value)
        assert len(table) == count
        for row in table:
            own = [sample for sample in samples if belongs(row, sample)]
            assert near(row["cpu_time"], sum(s.seconds for s in own)), row
            assert near(row["exclusive"], sum(s.seconds for s in own if wanted(s.names[-1]))), row
            assert near(row["inclusive"], sum(s.seconds for s in own if any(map(wanted, s.names)))), row
END
}

@test "the quality figures are the shares of the time that was sampled, unwound and named" {
    python <<'END'
from reference import *
samples = samples_of("leaves", "0")
def seconds(test):
    return sum(sample.seconds for sample in samples if test(sample.names))
sampled = seconds(lambda names: names[0] != "<unsampled>")
answer = summary("random.h5", "--step", "0")
assert near(answer["sampled_share"], sampled / seconds(bool)) and answer["sampled_share"] < 1
assert near(answer["unwound_share"], seconds(lambda names: "<" not in names[0]) / sampled)
assert near(answer["named_share"], seconds(lambda names: "<" not in names[-1]) / sampled)
for view in VIEWS:
    text = " ".join(report("random.h5", "--view", view).split())
    assert re.search(r"% of CPU time sampled, \S+ unwound to the root, \S+ named; \d+ samples at \d+ Hz", text), view
END
}

@test "a large job's summary and call tree, made from ready-made statistics, agree with a full pass" {
    cd "$BATS_TEST_TMPDIR"
    python "$BATS_FILE_TMPDIR/leaves" <<'END'
import itertools, spools, sys
places = [(0, start) for name, (start, _) in sorted(spools.symbols(sys.argv[1]).items()) if "leaf" in name][:3]
paths = [path for length in range(1, 5) for path in itertools.product(places, repeat=length)]
samples = [spools.Sample(thread, 10**6 * (1 + index % 7), path)
           for index, path in enumerate(paths) for thread in range(11)]
modules = [spools.module(sys.argv[1])]
ranks = [spools.rank(number, samples[number % 9:], modules) for number in range(192)]
spools.stage("merge", "large.h5", spools.fold("n0", ranks))

# A filter that lets every thread through forces the pass.
def both(*options):
    return ([line.split() for line in report("large.h5", *options, *more).splitlines()[2:] if "leaf" in line]
            for more in ([], ["--thread", "0-99"]))
quick, full = both("--view", "top-down")
assert quick != full and len(quick) == len(full) > 5
assert all(own == other or own[:3] + own[-3:] == other[:3] + other[-3:] for own, other in zip(quick, full))
quick, full = both("--view", "imbalance")
assert quick == full and quick
assert summary("large.h5")["hotspots"] == rows("large.h5", "hotspots")
END
}

@test "a report opens on the step with the most CPU time, and lists the others" {
    python <<'END'
steps = sorted(rows("random.h5", "steps"), key=lambda step: step["cpu_time"])
assert summary("random.h5")["step"] == steps[1]["step"]
assert f"Other steps {steps[0]['step']} (leaves" in report("random.h5")
END
}

@test "lines and source point at the hot line, with its text" {
    python <<'END'
with open(os.environ["ROOT"] + "/tests/report/programs/alone.c") as source:
    number = next(number for number, text in enumerate(source, 1) if "the hot line" in text)
top = rows("alone.results", "lines")[0]
assert top["line"] == number and top["source"].endswith("the hot line */") and top["exclusive_share"] > 0.6, top
calls = {row["source"]: row["inclusive"] for row in rows("alone.results", "lines", "--inclusive")}
assert near(calls["leaf(300);"], 0.3, 0.04) and near(calls["descend(depth - 1);"], 0.075, 0.04), calls
text = report("alone.results", "--view", "source")
assert re.search(rf"% +{number} +BURN.*the hot line", text) and "void leaf(" in text, text
assert re.match(rf"/\S+/alone.c:{number}: note: ", report("alone.results", "--view", "lines", "--format", "gcc"))
END
}

@test "the timeline and the busy cores account for the run" {
    python <<'END'
answer, timeline = summary("alone.results"), rows("alone.results", "timeline")
assert 2 <= len(timeline) <= 64 and timeline[0]["start"] == 0 and near(timeline[-1]["end"], answer["elapsed"])
assert all(row["end"] == after["start"] for row, after in zip(timeline, timeline[1:]))
assert near(sum(row["compute_time"] for row in timeline), answer["cpu_time"] * answer["sampled_share"], 0.01)
assert len(rows("alone.results", "timeline", "--top", "4")) <= 4
cores = {row["cores"]: row["time"] for row in rows("alone.results", "cores")}
assert near(sum(cores.values()), answer["elapsed"], 0.05) and set(cores) <= {0, 1}, cores

# On a busy machine a real program's histogram is anyone's guess.
import spools
sample = spools.Sample(0, 10**9, [(spools.ANONYMOUS, 0)])
ranks = [spools.rank(number, [sample], [spools.module("leaves")], busy=[(1, 10**8), (2 + number, 4 * 10**8)])
         for number in range(2)]
spools.stage("merge", "busy.h5", spools.fold("busy", ranks))
assert [(row["cores"], row["time"]) for row in rows("busy.h5", "cores")] == [(0, 1), (1, 0.2), (2, 0.4), (3, 0.4)]
END
}

@test "the timeline of a thread or a module has its time, when it had it" {
    cd "$BATS_TEST_TMPDIR"
    compile threads threads cc -fopenmp
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive profile serial threads serial
    profile format alone format
    python <<'END'
def timeline(what, *options):
    return [row["compute_time"] + row["openmp_time"] for row in rows(what, "timeline", *options)]

for what, option, value in (("serial", "--thread", 0), ("serial", "--thread", 1), ("format", "--module", "libc")):
    sampled = [row["exclusive"] for row in rows(what, "functions", option, value) if row["function"] != "<unsampled>"]
    assert sum(sampled) > 0.2 and near(sum(timeline(what, option, value)), sum(sampled), 1e-6)
# The second thread starts when the first has worked for half a second.
early = [row for row in rows("serial", "timeline", "--thread", 1) if row["end"] < 0.45]
assert early and not any(row["busy_cores"] for row in early), early
assert "of 1 core" in report("serial", "--view", "timeline", "--thread", 1)
END
}

@test "a requeued job is not charged for its wait in the queue" {
    python <<'END'
import spools
hour, sample = 3600 * 10**9, spools.Sample(0, 10**9, [(0, 8)])
ranks = [spools.rank(0, [sample], [spools.module("leaves")], step=str(attempt), size=1,
                     start=spools.START + attempt * hour, end=spools.START + attempt * hour + 2 * 10**9)
         for attempt in range(3)]
spools.stage("merge", "requeued.h5", spools.fold("requeued", ranks))
change("requeued.h5", "job/requested_cores", lambda _: 1)
change("requeued.h5", "job/start", lambda _: spools.START)
assert summary("requeued.h5")["efficiency"] < 0.001
change("requeued.h5", "job/start", lambda _: spools.START + 2 * hour)
assert near(summary("requeued.h5")["efficiency"], 0.5), summary("requeued.h5")
END
}

@test "the busy cores of some threads, or of a module" {
    python <<'END'
import spools
width, start = 2**24, spools.START >> 24 << 24
tracks = [spools.Track(0, 0, 0, 24, [width] * 100), spools.Track(1, 0, 0, 24, [width] * 30),
          spools.Track(1, 1, 1, 24, [0] * 30 + [width] * 10), spools.Track(1, 1, 2, 24, [0] * 40 + [width] * 5)]
samples = [spools.Sample(track.thread, sum(track.times), [(track.module, 8)]) for track in tracks]
samples.append(spools.Sample(2, 20 * width, [(spools.UNSAMPLED, 0)]))
modules = [spools.module("leaves"), spools.module("/bin/sh")]
given = spools.rank(0, samples, modules, start=start, end=start + 100 * width, tracks=tracks)
spools.stage("merge", "tracks.h5", spools.fold("tracks", [given]))

def cores(*options):
    return {row["cores"]: round(row["time"] * 1e9 / width) for row in rows("tracks.h5", "cores", *options)}

assert cores("--thread", "0-1") == {0: 0, 1: 60, 2: 40}
assert cores("--thread", 1) == {0: 60, 1: 40}
assert cores("--module", "leaves") == {0: 0, 1: 70, 2: 30}
assert cores("--module", "leaves", "--thread", 1) == {0: 70, 1: 30}
assert cores("--thread", 2) == {0: 80, None: 20}
assert {row["busy_cores"] for row in rows("tracks.h5", "timeline", "--thread", 2)} == {None}
END
}

@test "the call tree for people merges recursion and ends at library calls, but keeps their callbacks" {
    profile "$BATS_TEST_TMPDIR/callback" alone callback
    python "$BATS_TEST_TMPDIR/callback" <<'END'
import sys
own = [line for line in tree_lines("alone.results") if line[1] in ("main", "direct", "descend", "leaf")]
assert own == [(0, "main"), (1, "direct"), (2, "leaf"), (1, "descend"), (2, "leaf")], own
assert [name for _, name in tree_lines("alone.results", "--top", "all")].count("descend") == 4
assert tree_lines("alone.results", "--function", "direct")[:2] == [(0, "direct"), (1, "leaf")]
names = [name for _, name in tree_lines(sys.argv[1])]
assert names[:2] == ["main", "sort_letters"] and "qsort" in names[2] and names[3] == "compare_slowly", names
assert rows(sys.argv[1], "hotspots")[0]["label"] == "compare_slowly"
END
}

@test "the call tree for people goes only once round functions that call each other" {
    cd "$BATS_TEST_TMPDIR"
    python "$BATS_FILE_TMPDIR/leaves" <<'END'
import spools, sys
(a, first), (b, second), (c, third) = [(name, (0, start + 1)) for name, (start, _) in
                                       sorted(spools.symbols(sys.argv[1]).items()) if "leaf" in name][:3]
samples = [spools.Sample(0, 10**7, [first, second] * rounds + [third]) for rounds in range(1, 101)]
spools.stage("merge", "deep.h5", spools.fold("n0", [spools.rank(0, samples, [spools.module(sys.argv[1])])]))
assert tree_lines("deep.h5") == [(0, a), (1, b), (2, c)], tree_lines("deep.h5")
assert re.search(rf"100.0% +100.0% +\* {c}", report("deep.h5", "--view", "top-down"))
END
}

@test "LAMMPS: long C++ names keep their class and method, and MPI is charged to its callers" {
    cd "$BATS_TEST_TMPDIR"
    OMPI_MCA_mpi_yield_when_idle=1 profile lammps mpirun.openmpi -n 2 \
        lmp -in "$ROOT/bench/lennard-jones.lammps" -log none -screen none -var steps 40
    python <<'END'
spots = rows("lammps", "hotspots")
assert near(sum(spot["share"] for spot in spots), 1, 1e-6)
assert next(spot for spot in spots if spot["kind"] == "compute")["label"] == "LAMMPS_NS::PairLJCut::compute"
assert not [spot for spot in spots if (spot["module"] or "").startswith(("mca_pml", "mca_coll"))], spots
assert all(spot["caller_module"].startswith("liblammps") for spot in spots if spot["function"] == "MPI_Send")
assert "PairLJCut::compute" in report("lammps", "--view", "functions", COLUMNS="44")
assert "debug package" in " ".join(report("lammps", "--view", "findings").split())
END
}

@test "C++: the standard library's templates are charged to the line that uses them, also when redacted" {
    cd "$BATS_TEST_TMPDIR"
    compile words words c++ -std=gnu++23 -pthread
    profile results words
    python <<'END'
for options in ([], ["--redact"]):
    top = rows("results", "hotspots", *options)[0]
    assert top["label"].endswith("operator[] in count_words") and top["file"].endswith("words.cpp"), top
    tree = tree_lines("results", *options)
    assert (1, "count_words()") in tree[:2] and max(depth for depth, _ in tree) == 2, tree
END
}

@test "stripped programs in a pipeline get addresses, a note, and no start-up frame as their caller" {
    cd "$BATS_TEST_TMPDIR"
    profile pipeline sh -c 'seq 1500000 | gzip >/dev/null'
    python <<'END'
top = rows("pipeline", "functions", "--module", "gzip")[0]
assert re.fullmatch(r"gzip\+0x[0-9a-f]+", top["function"]) and top["caller"] is None, top
assert re.search("gzip.* stripped; for names", report("pipeline"))
END
}
