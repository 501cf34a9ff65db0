"""Measures what the plugin costs, on a throw-away cluster. Needs root.

usage: slurm.py BUILD [ROUNDS]

A figure is the elapsed time of `srun true`. The variants take turns within each round."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

CLUSTER = str(Path(__file__).resolve().parents[1] / "scripts/cluster")
SITE_POLICY = """archive = "/home/archive"
preset "quick" { profile = "summary" }
rule "guests" { accounts = {guests} allow = false }
rule "staff" { groups = {support} whole_nodes = false }
"""
FIGURES: dict[str, Callable[[list[float]], float]] = {"median": statistics.median, "least": min}
# Name: whether the plugin is installed, the policy, and srun's options.
VARIANTS: dict[str, tuple[bool, str, list[str]]] = {
    "no plugin": (False, "", []),
    "unprofiled": (True, "", []),
    "unprofiled, with rules and an archive": (True, SITE_POLICY, []),
    "profiled by default": (True, SITE_POLICY + 'default = "summary"\n', []),
    "profiled": (True, "", ["--profile=hotspots"]),
}


def time_srun(options: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(["srun", *options, "true"], check=True, capture_output=True)
    return (time.perf_counter() - start) * 1000


def wait_until_idle() -> None:
    while subprocess.check_output(["squeue", "-h"]):
        time.sleep(0.02)


def measure(rounds: int, new_jobs: bool) -> None:
    """Runs inside the cluster. Slurm reads plugstack.conf anew for each step."""
    plugstack, policy = Path("/run/cluster/etc/plugstack.conf"), Path("/run/cluster/prefix/etc/rankprof.conf")
    installed = plugstack.read_text()
    found: dict[str, list[float]] = {name: [] for name in VARIANTS}
    for _ in range(rounds):
        for name, (plugged, text, options) in VARIANTS.items():
            plugstack.write_text(installed if plugged else "")
            policy.write_text(text)
            found[name].append(time_srun(options))
            if new_jobs:
                wait_until_idle()
    plugstack.write_text(installed)
    print("a job of its own, to the summary if it has one" if new_jobs else "a step inside a job")
    for name, times in found.items():
        figures = [f"{label} {of(times):6.1f} ms ({of(times) - of(found['no plugin']):+6.1f})"
                   for label, of in FIGURES.items()]
        print(f"  {name:40}", *figures, sep="  ")


def main(build: str, rounds: str = "40") -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "PREFIX": str(Path(build).resolve() / "prefix")}
        subprocess.run([CLUSTER, "start", folder, str(os.getpid())], check=True, env=environment)
        try:
            Path(folder, "bench.py").write_text(Path(__file__).read_text())
            inside = [CLUSTER, "run", folder, "root", "login"]
            itself = ["/usr/bin/python3", "/run/cluster/bench.py", "--inside", rounds]
            home = Path(folder, "home/alice")
            subprocess.run([*inside, *itself], check=True, cwd=home)
            subprocess.run([*inside, "salloc", "--quiet", "--exclusive", *itself], check=True, cwd=home)
        finally:
            subprocess.run([CLUSTER, "stop", folder], check=True)


if sys.argv[1] == "--inside":
    measure(int(sys.argv[2]), "SLURM_JOB_ID" not in os.environ)
else:
    main(*sys.argv[1:])
