"""digest.py FOLDER [TABLE/COLUMN]: a line for each step of a profile, or the values of one column.

A step's line is "NAME PROGRAM: RANK@NODE ...", then "lost RANK ..." if any are. A rank of tests/slurm/work.c
whose own function did not get its CPU time has a "?" after it, so the ranks shown are the true ones."""
import os
import sys

import h5py


def column(profile, name):
    return [value.decode() if isinstance(value, bytes) else value for value in profile[name][()].tolist()]


def rows(profile, table):
    columns = {name: column(profile, f"{table}/{name}") for name in profile[table]}
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


def own_work(profile):
    """Gives a function from a rank to the seconds under its own function."""
    names, contexts = column(profile, "functions/name"), rows(profile, "contexts")
    point_contexts = column(profile, "points/context")
    values = rows(profile, "values")

    def is_under(context, function):
        row = contexts[context] if 0 <= context < len(contexts) else None
        return row and (names[row["function"]] == function or is_under(row["parent"], function))

    def seconds(rank):
        own = values[rank["first_value"]:][:rank["value_count"]]
        function = f"work_of_rank_{rank['rank'] % 4}"
        return sum(each["amount"] for each in own if is_under(point_contexts[each["point"]], function)) / 1e9

    return seconds


def print_steps(profile):
    nodes, ranks, lost = column(profile, "nodes/name"), rows(profile, "ranks"), column(profile, "lost/rank")
    seconds = own_work(profile)
    for step in rows(profile, "steps"):
        program = os.path.basename(step["program"])
        words = [f"{step['name']} {program}".rstrip() + ":"]
        for rank in ranks[step["first_rank"]:][:step["rank_count"]]:
            doubt = "?" if program.startswith("work") and seconds(rank) < 0.05 else ""
            words.append(f"{rank['rank']}@{nodes[rank['node']]}{doubt}")
        if step["lost_count"]:
            words += ["lost", *lost[step["first_lost"]:][:step["lost_count"]]]
        print(*words)


with h5py.File(f"{sys.argv[1]}/profile.h5") as opened:
    if len(sys.argv) > 2:
        print(*column(opened, sys.argv[2]))
    else:
        print_steps(opened)
