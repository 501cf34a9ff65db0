"""Measures what the analyses cost, through the installed `rankprof run`, beside the peers that are installed.

usage: analyses.py BUILD BINDIR [calls] [programs]

Tools take turns within each round. A figure is the best of the rounds, since noise only ever adds."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from figures import Figures, added, show

BUILD = Path(sys.argv[1]).resolve()
RANKPROF = str(Path(sys.argv[2]).resolve() / "rankprof")
SOURCES = Path(__file__).resolve().parent
EVERYTHING = "wallclock,counters,page-faults@1000,mpi,io,memory,openmp"
PEER_SECONDS = 40
# A peer that adds less does not record the call, and so is no peer there.
LEAST_RECORDING_NS = 20
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n"]

# For each analysis: the compiler of its bench/NAME_cost.c, what starts that, and how its peers are run.
COSTS: dict[str, tuple[list[str], list[str], dict[str, list[str]]]] = {
    "mpi": (["mpicc.openmpi"], [*MPIRUN, "1"], {"eztrace": ["eztrace", "-t", "openmpi"]}),
    "io": (["cc"], [], {"eztrace": ["eztrace", "-t", "posixio"], "hpcrun": ["hpcrun", "-e", "IO"]}),
    "memory": (["cc"], [], {"heaptrack": ["heaptrack", "--raw"], "hpcrun": ["hpcrun", "-e", "MEMLEAK"]}),
    "openmp": (["cc", "-fopenmp"], [], {}),
    "wallclock": (["cc"], [], {}),
    "when": (["cc", f"-I{SOURCES.parent}/include"], [], {}),
}


def profiled(profile: str) -> list[str]:
    return [RANKPROF, "run", f"--profile={profile},quiet"]


def best(commands: dict[str, list[str]], rounds: int, read: Callable[[str], Figures]) -> dict[str, Figures]:
    """For each label that `read` finds in the output, each tool's least figure."""
    found: dict[str, Figures] = {}
    for _ in range(rounds):
        for tool, command in commands.items():
            with tempfile.TemporaryDirectory() as folder:
                output = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True, cwd=folder)
                for label, value in read(output).items():
                    figures = found.setdefault(label, {})
                    figures[tool] = min(value, figures.get(tool, value))
    return found


def labelled(output: str) -> Figures:
    lines = re.findall(r"^([\w/+-]+) ([\d.]+)$", output, re.MULTILINE)
    return {label: float(value) for label, value in lines}


def calls() -> None:
    for name, (compiler, launcher, peers) in COSTS.items():
        program = str(BUILD / "bench" / f"{name}_cost")
        os.makedirs(BUILD / "bench", exist_ok=True)
        subprocess.run([*compiler, "-std=gnu23", "-O2", "-D_GNU_SOURCE", f"-I{SOURCES.parent}", "-pthread",
                        "-o", program, str(SOURCES / f"{name}_cost.c")], check=True)
        profile = "hotspots" if name == "when" else name
        commands = {"none": [*launcher, program], "rankprof": [*profiled(profile), *launcher, program]}
        found = best(commands, 5, labelled)
        for peer, prefix in peers.items():
            if not shutil.which(peer):
                continue
            try:
                command = ["timeout", str(PEER_SECONDS), *launcher, *prefix, program]
                for label, figures in best({peer: command}, 1, labelled).items():
                    found.get(label, {}).update(figures)
            except subprocess.CalledProcessError as failure:
                print(f"{name}: {peer} failed or took too long, with status {failure.returncode}")
        for label, figures in found.items():
            costs = {tool: cost for tool, cost in added(figures).items()
                     if tool not in peers or cost > LEAST_RECORDING_NS}
            fastest_peer = min(peers, key=lambda peer: costs.get(peer, float("inf")), default="")
            show(f"{name}: added to {label} ({figures['none']:.1f} ns)", "ns", costs, fastest_peer)


def slowdown(title: str, command: list[str], rounds: int, read: Callable[[str], Figures]) -> None:
    commands = {"none": command, "hotspots": [*profiled("hotspots"), *command],
                "all": [*profiled(EVERYTHING), *command]}
    for label, figures in best(commands, rounds, read).items():
        percent = added(figures, 100 / figures["none"])
        show(f"{title}, {label} ({figures['none']:.3f} s): slowdown", "%", percent, "")


def programs() -> None:
    def loop_time(output: str) -> Figures:
        return {"its loop": float(re.findall(r"Loop time of ([\d.]+)", output)[0])}

    def rank_time(output: str) -> Figures:
        return {"its first rank's life": float(re.findall(r"^elapsed ([\d.]+)", output, re.MULTILINE)[0])}

    lammps = ["lmp", "-in", str(SOURCES / "lennard-jones.lammps"), "-log", "none", "-var", "steps", "100"]
    slowdown("LAMMPS on 2 ranks", [*MPIRUN, "2", *lammps], 25, loop_time)

    timed = 'TIMEFORMAT="elapsed %R"; { time hpcc; } 2>&1'
    example = "/usr/share/doc/hpcc/examples/_hpccinf.txt"
    hpcc = (f"sed 's/^1000  *Ns/2000 Ns/; s/^2  *Ps/1 Ps/' {example} >hpccinf.txt"
            f" && {' '.join(MPIRUN)} 2 bash -c '{timed}'")
    slowdown("hpcc on 2 ranks", ["sh", "-c", hpcc], 9, rank_time)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, programs)}
    for part_name in sys.argv[3:] or parts:
        parts[part_name]()
