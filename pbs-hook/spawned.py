"""Runs a command once on each host of a job, from a task that pbs_py_spawn has started on the primary.

That task belongs to no vnode. If it started one on a sister, the sister would fail to read the request
and drop its link to the primary. So it starts only an ordinary task beside itself, which does the rest.

Arguments: "enter" or "spread", PBS's bin folder, the job's node file, rankprof, and rankprof's arguments.
"""
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import List

HOSTS_AT_ONCE = 32
HOST_SECONDS = 300

# A task's output is the job's.
for stream in (1, 2):
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
stage, programs, node_file, rankprof = sys.argv[1:5]


def run_on(host: str, command: List[str]) -> int:
    tmrsh = os.path.join(programs, "pbs_tmrsh")
    return subprocess.call([tmrsh, host, rankprof, "job", "aside", "--", *command],
                           env={**os.environ, "PBS_NODEFILE": node_file}, timeout=HOST_SECONDS)


with open(node_file) as file:
    hosts = list(dict.fromkeys(file.read().split()))
if stage == "enter":
    python = os.path.join(programs, "pbs_python")
    sys.exit(run_on(hosts[0], [python, "-I", __file__, "spread", *sys.argv[2:]]))
with ThreadPoolExecutor(HOSTS_AT_ONCE) as pool:
    sys.exit(any(list(pool.map(lambda host: run_on(host, sys.argv[4:]), hosts))))
