"""What the tests of diff and export share."""
import json
import subprocess


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def rows(*words):
    return json.loads(output_of("rankprof", *words, "--format", "json"))


def by_function(table):
    return {row["function"]: row for row in table}


def by_path(tree):
    """A tree's rows by "main;solve;smooth"."""
    paths = {}
    for row in tree:
        callers = "" if row["parent"] is None else paths[row["parent"]] + ";"
        paths[row["id"]] = callers + row["function"]
    return {paths[row["id"]]: row for row in tree}


def near(actual, expected, tolerance=1e-6):
    assert abs(actual - expected) <= tolerance, f"{actual} is not {expected}"
