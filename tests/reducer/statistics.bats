#!/usr/bin/env bats
load helpers

setup_file() {
    build_leaves
}

@test "ready-made statistics equal numpy's, for ranks dealt over nodes in turn" {
    python <<'END'
import reference
program = os.environ["LEAVES"]
for seed in range(4):
    ranks = random_ranks(seed, program, 13)
    stage("merge", "profile.h5", *deal(ranks, seed + 1))
    for step in (0, 1):
        population = {(each["rank"], 0): each["samples"] for each in ranks if each["step"] == str(step)}
        for table in ("functions", "contexts"):
            reference.compare("profile.h5", table, reference.ready_made("profile.h5", table, step), population, program)
            reference.compare("profile.h5", table, reference.tallied("profile.h5", table, step), population, program)
END
}

@test "statistics over chosen ranks, chosen threads and over threads equal numpy's" {
    python <<'END'
import reference
program = os.environ["LEAVES"]
ranks = random_ranks(7, program, 12, steps=["0"])
stage("merge", "profile.h5", *deal(ranks, 3))

def of_threads(each, threads):
    return [sample for sample in each["samples"] if sample.thread in threads]

cases = {
    ("-r", "2-9/3,11"): {(each["rank"], 0): each["samples"] for each in ranks if each["rank"] in (2, 5, 8, 11)},
    ("-T", "1-2"): {(each["rank"], 0): of_threads(each, (1, 2)) for each in ranks},
    ("-o",): {(each["rank"], thread): of_threads(each, [thread])
              for each in ranks for thread in range(3) if of_threads(each, [thread])},
}
for options, population in cases.items():
    for table in ("functions", "contexts"):
        reference.compare("profile.h5", table, reference.tallied("profile.h5", table, 0, *options), population, program)
END
}

@test "a tiny spread on huge times, and a sum past 64 bits, stay right" {
    python <<'END'
program, huge = os.environ["LEAVES"], 4 * 10**18
frames = [(0, symbols(program)["leaf_a"][0])]
stage("merge", "profile.h5", fold("n0", [rank(n, [Sample(0, huge + n % 2 * 2, frames)], [module(program)])
                                         for n in range(64)]))
row, = tables.read("profile.h5", "statistics/functions")
assert row.exclusive_sum == float(64 * huge + 64) > 2**64, row
assert row.exclusive_stddev == 1.0, row
assert (row.exclusive_min, row.exclusive_min_rank, row.exclusive_max, row.exclusive_max_rank) == (huge, 0, huge + 2, 1)
END
}

@test "every value is in the file exactly, across many chunks" {
    python <<'END'
import collections
ranks = random_ranks(1, os.environ["LEAVES"], 70, steps=["0"], times=range(1, 10**7), most=4000)
stage("merge", "profile.h5", *deal(ranks, 2))
values, paths = tables.read("profile.h5", "values"), tables.call_paths("profile.h5")
assert len(values) * 20 > 2**20  # so that some are compressed in the background
for given, row in zip(ranks, tables.read("profile.h5", "ranks"), strict=True):
    wanted = collections.Counter()
    for sample in given["samples"]:
        wanted[sample.thread, tuple(frame for frame in sample.frames if frame[0] == 0)] += sample.time
    own = values[row.first_value:row.first_value + row.value_count]
    found = collections.Counter()
    for value in own:
        found[value.thread, tuple(frame for frame in paths[value.point] if frame[0] == 0)] += value.amount
    assert found == wanted and row.cpu_time == sum(wanted.values())
    keys = [(value.thread, value.point) for value in own]
    assert keys == sorted(set(keys))
END
    taskset -c "$(one_cpu)" "$STAGE" merge one_thread.h5 n1.part n0.part
    cmp profile.h5 one_thread.h5
}

@test "time is split into compute, MPI, OpenMP, unsampled and truncated" {
    python <<'END'
modules = [module(os.environ["LEAVES"]), {"path": "/gone/libmpi.so.40"}, {"path": "/gone/libgomp.so.1"}]
program, mpi, openmp = (0, 1), (1, 1), (2, 1)
samples = [Sample(0, 1, [program]), Sample(0, 20, [program, mpi, program]), Sample(1, 300, [program, openmp]),
           Sample(1, 4000, [openmp, program]), Sample(0, 50000, [(spools.UNSAMPLED, 0)]),
           Sample(2, 600000, [(spools.TRUNCATED, 0), mpi])]
stage("merge", "profile.h5", fold("n0", [rank(0, samples, modules, max_rss=99)]))
row, = tables.read("profile.h5", "ranks")
assert (row.compute_time, row.mpi_time, row.openmp_time) == (4001, 600020, 300), row
assert (row.unsampled_time, row.truncated_time, row.cpu_time) == (50000, 600000, 654321), row
assert (row.working_threads, row.samples, row.cpus, row.cpu_count, row.max_rss) == (2, 6, "0-1", 2, 99), row
assert [thread.mpi_time for thread in tables.read("profile.h5", "threads")] == [20, 0, 600000]
END
}

@test "a long rank's timeline has few bins of one width, and loses no time" {
    python <<'END'
first = (spools.START >> 33 << 33) + (5 << 30)
tracks = [spools.Track(0, 1, 0, 24, [5] * 130), spools.Track(1, 0, 1, 30, list(range(1, 131))),
          spools.Track(1, spools.ANONYMOUS, 0, 33, [0, 7] * 60)]
modules = [{"path": "/z/second.so"}, {"path": "/a/first.so"}]
given = rank(0, [Sample(1, 1, [(0, 8), (1, 8)])], modules, start=first, end=first + (1000 << 30), tracks=tracks,
             busy=[[1, 10], [4, 40], [2, 20]])
stage("merge", "profile.h5", fold("n0", [given]))
import collections
wanted = collections.Counter()
for track in tracks:
    path = modules[track.module]["path"] if track.module < 2 else None
    for i, time in enumerate(track.times):
        wanted[track.thread, path, track.activity, (first >> track.shift) + i << track.shift >> 33 << 33] += time
paths = dict(enumerate(row.path for row in tables.read("profile.h5", "modules")))
found = tables.read("profile.h5", "bins")
assert {row.shift for row in found} == {33}
assert {(row.thread, paths.get(row.module), row.activity, row.start): row.cpu_time for row in found} == +wanted
assert [(row.cores, row.elapsed) for row in tables.read("profile.h5", "busy")] == [(1, 10), (2, 20), (4, 40)]
END
}
