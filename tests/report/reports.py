"""Runs `rankprof report` and reads what it prints."""
import csv
import io
import json
import os
import pty
import re
import subprocess
import termios

VIEWS = ("summary findings hotspots functions top-down bottom-up modules lines source ranks nodes threads "
         "imbalance timeline cores steps").split()
FORMATS = "text csv json xml gcc".split()
OF_BUSY_MACHINES = {"crowded", "blocked", "stalled_rank"}
WITHOUT_LINES = {"ranks", "nodes", "threads", "timeline", "cores", "steps"}


def report(*arguments, **environment):
    return subprocess.run(["rankprof", "report", *map(str, arguments)], check=True, stdout=subprocess.PIPE,
                          env={**os.environ, **environment}, encoding="utf-8").stdout


def rows(what, view, *options):
    return json.loads(report(what, "--view", view, "--format", "json", *options))


def summary(what, *options):
    return rows(what, "summary", *options)


def csv_rows(what, view, *options):
    return list(csv.DictReader(io.StringIO(report(what, "--view", view, "--format", "csv", *options))))


def every_report(what, *options):
    """Yields the view, the format and the output."""
    for view in VIEWS:
        for form in FORMATS:
            if form != "gcc" or view not in WITHOUT_LINES:
                yield view, form, report(what, "--view", view, "--format", form, *options)


def on_terminal(*arguments, columns=80, until=None, **environment):
    """Both outputs, as a terminal gets them. The command is ended once it has printed `until`."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    process = subprocess.Popen(["rankprof", "report", *arguments], preexec_fn=lambda: os.login_tty(theirs),
                               env={**os.environ, "TERM": "xterm", **environment})
    os.close(theirs)
    output = b""
    try:
        while piece := os.read(ours, 65536):
            output += piece
            if until and re.search(until, output.decode()):
                process.terminate()
    except OSError:
        os.close(ours)
    assert process.wait() == 0 or until, output
    return output.decode().replace("\r\n", "\n")


def uncoloured(text):
    return re.sub("\033\\[[0-9;]*[mK]", "", text)


def tree_lines(what, *options):
    """The names in the top-down text, each with its depth."""
    lines = report(what, "--view", "top-down", *options, COLUMNS="200").splitlines()
    start = lines[1].index("Function") - 2
    table = [line[start:] for line in lines[2:] if re.match(r" *\d", line)]
    found = (re.match(r"( *)[* ] (\S+(?: \S+)*)", line) for line in table)
    return [(len(match[1]), match[2]) for match in found]


def change(path, column, edit):
    """Replaces each value of a column, such as "job/name", by edit(value)."""
    # Loading these takes longer than most of the tests that do without them.
    import h5py
    import numpy
    with h5py.File(path, "r+") as file:
        values = [edit(value) for value in file[column][:].tolist()]
        kind = file[column].dtype
        del file[column]
        if kind.kind == "S":
            kind = h5py.string_dtype("utf-8", max(map(len, values)) + 1)
        file.create_dataset(column, data=numpy.array(values, kind))


def make_array(folder, profile, count):
    for element in range(1, count + 1):
        os.makedirs(f"{folder}/{element}")
        os.link(profile, f"{folder}/{element}/profile.h5")


def near(value, expected, margin=1e-8):
    return abs(value - expected) <= margin + 1e-12 * abs(expected)


def check_findings(what, *words):
    cut = (*words, "--").index("--")
    names, texts = words[:cut], words[cut + 1:]
    findings = rows(what, "findings")
    found = {finding["finding"] for finding in findings}
    story = report(what, COLUMNS="1000")
    if not OF_BUSY_MACHINES & set(names):
        found -= OF_BUSY_MACHINES
    assert found == set(names), f"{found}\n{story}"
    said = " ".join(str(value) for each in findings if each["finding"] in names for value in each.values())
    assert all(text in said for text in texts), story
    stakes = [finding["stake"] or 0 for finding in findings]
    assert stakes == sorted(stakes, reverse=True), story
