"""Fails unless the views of results/ agree exactly with what the ranks wrote to expected.*; see traffic.h."""
import csv
import glob
import subprocess
from collections import Counter


def view(name):
    text = subprocess.check_output(["rankprof", "report", "results", "-f", "csv", "-v", name], text=True)
    return list(csv.DictReader(text.splitlines()))


def sums(rows, keys, columns):
    result = Counter()
    for row in rows:
        for column in columns:
            result[(*(row[key] for key in keys), column)] += int(row[column])
    return result


def same(what, measured, expected):
    assert +expected, f"nothing is expected of {what}"
    pairs = {key: (measured[key], expected[key]) for key in measured | expected}
    wrong = {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
    assert not wrong, f"{what}, as measured and as expected: {wrong}"


COLUMNS = {"call": ("calls", "bytes"), "sent": ("messages", "bytes"), "fetched": ("fetches", "fetched_bytes")}
functions, peers = Counter(), Counter()
for path in glob.glob("expected.*"):
    with open(path) as file:
        for line, times in Counter(file).items():
            kind, *key, size = line.split()
            for column, amount in zip(COLUMNS[kind], (1, int(size))):
                (functions if kind == "call" else peers)[(*key, column)] += times * amount

rows, sizes = view("mpi"), view("mpi-sizes")
same("functions", sums(rows, ["function"], COLUMNS["call"]), functions)
same("sites", sums(view("mpi-sites"), ["function"], COLUMNS["call"]), functions)
same("sizes", sums(sizes, ["function"], ["bytes"]), sums(rows, ["function"], ["bytes"]))
same("peers", sums(view("mpi-peers"), ["rank", "peer"], COLUMNS["sent"] + COLUMNS["fetched"]), peers)
assert all(0 <= float(row["wait_time"]) <= float(row["time"]) > 0 for row in rows), rows
for row in sizes:
    assert int(row["min_size"]) <= int(row["bytes"]) / int(row["messages"]) <= int(row["max_size"]), row
