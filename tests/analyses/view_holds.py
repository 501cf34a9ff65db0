"""view_holds.py EXPRESSION...: fails unless each Python expression is true of the CSV on standard input.

They can use `rows`, `row(column=value, ...)` for the one row that matches, `total(column, column=value, ...)`
and `within(value, expected, share)`. Text is matched as a glob."""
import csv
import fnmatch
import sys
from types import SimpleNamespace


def cell(text):
    try:
        return float(text)
    except ValueError:
        return text


def matches(value, wanted):
    return fnmatch.fnmatchcase(str(value), wanted) if isinstance(wanted, str) else value == wanted


def main(*expressions):
    lines = sys.stdin.readlines()
    rows = [SimpleNamespace(**{name: cell(text) for name, text in row.items()})
            for row in csv.DictReader(lines)]
    evidence = "".join(lines[:60])

    def those(**wanted):
        return [row for row in rows
                if all(matches(getattr(row, name), value) for name, value in wanted.items())]

    def row(**wanted):
        found = those(**wanted)
        if len(found) != 1:
            sys.exit(f"{len(found)} rows have {wanted}\n{evidence}")
        return found[0]

    names = {
        "rows": rows,
        "those": those,
        "row": row,
        "total": lambda column, /, **wanted: sum(getattr(row, column) or 0 for row in those(**wanted)),
        "within": lambda value, expected, share: abs(value - expected) <= share * abs(expected),
    }
    for expression in expressions:
        if not lines or not eval(expression, names):
            sys.exit(f"not true: {expression}\n{evidence}")


if __name__ == "__main__":
    main(*sys.argv[1:])
