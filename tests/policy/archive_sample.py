"""Compares `rankprof jobs --format json`, on standard input, with all that tests/data/archive-1 holds."""
import json
import sys

COLUMNS = """job end profiled name account partition program hotspot results elapsed nodes cores ranks
    cpu_time max_rss efficiency wasted_core_hours""".split()
JOBS = [
    ["4", "2025-04-18T18:13:20+0000", "default", "relax", "physics", "main", "solver", "relax",
     "/home/archive/4001/records/4", 2.083962541, 2, 2, 2, 1.504973, 2920448, 0.361084465, 0.000739708912],
    ["14[2]", "2025-04-07T04:26:40+0000", "asked", "=cmd()", "climate", "workq", "cesm.exe", "<unsampled>",
     "/home/alice/rankprof-14/2", 100, 1, 4, 4, 40, 2097152, 0.1, 0.1],
    ["12_7", "2025-04-01T09:33:20+0000", "asked", "melt", "physics", "main", "lmp", "PairLJCut::compute",
     "/home/alice/rankprof-12/7", 3600.5, 2, 96, 96, 259236, 1073741824, 0.75, 24.0033333],
    ["13", "2025-03-15T00:53:20+0000", "asked", "tab\there\nand \\ é", None, "debug", "wrf.exe", "MPI_Wait",
     "/home/alice/rankprof-13", 7200, 4, 512, 3, None, 8589934592, None, None],
]

rows = json.load(sys.stdin)
assert len(rows) == len(JOBS), rows
for row, job in zip(rows, JOBS):
    assert row["user"] == sys.argv[1]
    for column, expected in zip(COLUMNS, job):
        exact = not isinstance(expected, float)
        assert row[column] == expected if exact else abs(row[column] / expected - 1) < 1e-6, (row, column)
