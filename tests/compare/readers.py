"""Exports a run and asks another tool what it holds. Each reader gives {side: {function: nanoseconds}}."""
import collections
import os
import re
import xml.etree.ElementTree as xml

from checks import output_of, rows


def export(run, kind, *options):
    return output_of("rankprof", "export", run, "--format", kind, *options)


def counters():
    return {"exclusive": collections.Counter(), "inclusive": collections.Counter()}


def read_folded(run):
    """Frames that lie under one of their own name are counted once."""
    drawing = output_of("perl", os.environ["FLAMEGRAPH"], "--minwidth", "0", "--width", "100000000000",
                        input=export(run, "folded"))
    found, frames = counters(), []
    for group in xml.fromstring(drawing).iterfind(".//{*}g[{*}title]"):
        name, amount = re.fullmatch(r"(.*) \(([\d,]+) samples, .*", group.find("{*}title").text).groups()
        box = group.find("{*}rect")
        frames.append((-float(box.get("y")), float(box.get("x")), float(box.get("width")), name, amount))
    counted = collections.defaultdict(list)
    for _, left, width, name, amount in sorted(frames)[1:]:
        if not any(start <= left + width / 2 <= end for start, end in counted[name]):
            counted[name].append((left, left + width))
            found["inclusive"][name] += int(amount.replace(",", ""))
    return found


def read_pprof(run):
    export(run, "pprof", "--output", "exported")
    listing = output_of("go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", "exported")
    found = counters()
    pattern = r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)ns +\S+% +(.*?)(?: \((?:partial-)?inline\))?$"
    for own, whole, name in re.findall(pattern, listing, re.M):
        found["exclusive"][name] += int(own)
        found["inclusive"][name] += int(whole)
    return found


def read_callgrind(run):
    export(run, "callgrind", "--output", "exported")
    found = counters()
    for side, inclusive in (("exclusive", "no"), ("inclusive", "yes")):
        listing = output_of("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no",
                            f"--inclusive={inclusive}", "exported")
        pattern = r"^ *([\d,]+) +[^:\n]*:(.*?)('2)?(?: \[(?:[^][]*|\[vdso\])\])?$"
        for amount, name, again in re.findall(pattern, listing, re.M):
            if not (again and side == "inclusive"):
                found[side][name] += int(amount.replace(",", ""))
    return found


def agree(run, found, sides):
    """Every function has the report's amounts. Namesakes are passed over, as tools merge them."""
    def plain(name):
        return re.sub(r"[^A-Za-z0-9]", "", name)

    table = rows("report", run, "--view", "functions")
    uses = collections.Counter(plain(row["function"]) for row in table)
    for side in sides:
        theirs = {plain(name): amount for name, amount in found[side].items()}
        for row in table:
            if uses[plain(row["function"])] == 1:
                assert theirs.get(plain(row["function"]), 0) == round(row[side] * 1e9), (run, side, row)
