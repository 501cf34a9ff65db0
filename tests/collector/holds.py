"""holds.py RESULTS EXPRESSION...: fails unless each Python expression is true of the profile.

With - for RESULTS, the expressions are about the JSON object on standard input instead."""
import csv
import io
import json
import subprocess
import sys


def view(results, name, *options):
    command = ["rankprof", "report", results, "--view", name, "--format", "csv", *options]
    return list(csv.DictReader(io.StringIO(subprocess.check_output(command, text=True))))


def near(seconds, expected):
    """Allows for a few samples at the default rate falling on the other side of a boundary."""
    return abs(seconds - expected) <= 0.03 + 0.1 * expected


def about_profile(results):
    functions = view(results, "functions", "--metric", "cpu_time")
    total = sum(float(row["exclusive"]) for row in functions)

    def summed(column, key, prefix):
        return sum(float(row[column]) for row in functions if row[key].startswith(prefix))

    def inclusive(function):
        return sum(float(row["inclusive"]) for row in functions if row["function"] == function)

    names = {
        "total": total,
        "inclusive": inclusive,
        "share": lambda function: inclusive(function) / total,
        "module_share": lambda module: summed("exclusive", "module", module) / total,
    }
    top = sorted(functions, key=lambda row: -float(row["inclusive"]))[:25]
    return names, "\n".join("{inclusive} {exclusive} {function} {module}".format(**row) for row in top)


def main(results, *expressions):
    if results == "-":
        evidence = sys.stdin.read()
        names = json.loads(evidence)
    else:
        names, evidence = about_profile(results)
    for expression in expressions:
        if not eval(expression, {"near": near, **names}):
            sys.exit(f"{results}: not true: {expression}\n{evidence}")


if __name__ == "__main__":
    main(*sys.argv[1:])
