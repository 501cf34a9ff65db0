"""Holds a profile against an independent measure of the same run. See accuracy.bats."""
import collections
import re
import subprocess
import sys

from holds import view


def inclusive(results, *options):
    times = collections.Counter()
    for row in view(results, "functions", *options):
        times[row["function"]] += float(row["inclusive"])
        times["all"] += float(row["exclusive"])
    return times


def compare(what, ours, theirs, points):
    print(f"{what}: {100 * ours:.2f}% against {100 * theirs:.2f}%")
    assert abs(ours - theirs) <= points / 100


def phases(results, timings, used):
    """timings has a line of NAME SECONDS for each phase; used is what getrusage gave."""
    times = inclusive(results)
    compare("total", times["all"] / float(used), 1, 3)
    lines = [line.split() for line in open(timings)]
    assert len(lines) >= 2
    for name, seconds in lines:
        compare(name, times[name] / times["all"], float(seconds) / float(used), 2)


def ranks(results, timings):
    lines = [line.split() for line in open(timings)]
    assert len(lines) == 4
    for rank, name, seconds in lines:
        times = inclusive(results, "--rank", rank)
        compare(f"rank {rank} {name}", times[name] / times["all"], float(seconds) / times["all"], 2)


def against_perf(results, data, program):
    report = subprocess.check_output(["perf", "report", "-i", data, "--stdio", "--sort", "symbol", "-n", "-q",
                                      "--comms", program, "--percentage", "relative"], text=True)
    rows = re.findall(r"^ *([\d.]+)% +(\d+) +\[(.)\] (\S+)", report, re.MULTILINE)
    assert sum(int(samples) for _, samples, _, _ in rows) >= 10000

    ours = collections.Counter()
    for row in view(results, "functions"):
        ours[row["function"].split("(")[0]] += float(row["exclusive"])
    total = sum(ours.values())
    named = [(float(percent), name) for percent, _, mode, name in rows if mode == "." and "0x" not in name]
    assert named[0][0] > 30
    for percent, name in named[:5]:
        compare(name, ours[name.split("(")[0]] / total, percent / 100, 3)
    times = inclusive(results)
    compare("unwound", 1 - times["<truncated>"] / (total - times["<unsampled>"]), 1, 0.1)


if __name__ == "__main__":
    {"phases": phases, "ranks": ranks, "perf": against_perf}[sys.argv[1]](*sys.argv[2:])
