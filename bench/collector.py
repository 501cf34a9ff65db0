"""Measures what the collector costs, beside the floor and the peers that are installed.

usage: collector.py BUILD [sample] [summary] [start] [memory] [lammps] [cold]

Tools take turns within each round. A figure is the median of the rounds, except the slowdown of LAMMPS."""
import contextlib
import ctypes.util
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

from figures import Figures, added, show

BUILD = Path(sys.argv[1]).resolve()
WORKLOAD = str(BUILD / "bench/workload")
LAMMPS = ["lmp", "-in", str(Path(__file__).resolve().with_name("lennard-jones.lammps")), "-log", "none"]
GPERFTOOLS = ctypes.util.find_library("profiler")

# Or a lone LAMMPS starts a daemon, which some tools measure too.
os.environ["OMPI_MCA_ess_singleton_isolated"] = "1"


def installed(*tools: str) -> list[str]:
    present = {"gperftools": GPERFTOOLS, "perf": shutil.which("perf"), "hpcrun": shutil.which("hpcrun")}
    return [tool for tool in tools if present.get(tool, True)]


def under(tool: str, rate: int, folder: str, command: list[str]) -> list[str]:
    """Every tool is started through env, so that they differ only in themselves."""
    collector = [f"RANKPROF_SPOOL={folder}", "RANKPROF_TASK=bench:0:1", f"RANKPROF_RATE={rate}",
                 f"LD_PRELOAD={BUILD}/collector/librankprof.so"]
    prefixes: dict[str, list[str]] = {
        "none": [],
        "bare": ["EVERY_INTERRUPTION=1"],
        "floor": [f"RANKPROF_RATE={rate}", f"LD_PRELOAD={BUILD}/bench/floor.so"],
        "rankprof": collector,
        "unselected": ["RANKPROF_RANKS=1", *collector],
        "gperftools": [f"CPUPROFILE={folder}/cpu", f"CPUPROFILE_FREQUENCY={rate}",
                       f"LD_PRELOAD={GPERFTOOLS}"],
        "perf": ["EVERY_INTERRUPTION=1", "perf", "record", "-q", "-N", "--no-bpf-event", "-e", "task-clock:u",
                 "-F", str(rate), "--call-graph", "dwarf", "-o", f"{folder}/perf.data"],
        "hpcrun": ["hpcrun", "-e", f"perf::TASK-CLOCK@f{rate}", "-o", f"{folder}/hpctoolkit"],
    }
    return ["env", *prefixes[tool], *command]


def measure(tools: list[str], rounds: int, rate: int, command: list[str],
            figure: Callable[[str, float], float],
            choose: Callable[[list[float]], float] = statistics.median) -> Figures:
    """figure gets the command's output and its elapsed seconds."""
    found: dict[str, list[float]] = {tool: [] for tool in tools}
    for _ in range(rounds):
        for tool in tools:
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                output = subprocess.run(under(tool, rate, folder, command), capture_output=True, text=True,
                                        check=True, cwd=folder, timeout=120).stdout
                found[tool].append(figure(output, time.perf_counter() - start))
    return {tool: choose(values) for tool, values in found.items()}


def first_number(output: str, _: float) -> float:
    return float(output.split()[0])


def interruptions(title: str, shape: str, depth: int) -> None:
    command = [WORKLOAD, shape, str(depth), "1"]
    slow = measure(installed("bare", "floor", "rankprof", "gperftools"), 7, 200, command, first_number)
    show(f"{title}: median interruption at 200 Hz, the kernel's tick included", "us", slow, "floor")
    fast = measure(installed("floor", "rankprof", "perf", "hpcrun"), 7, 10000, command, first_number)
    show(f"{title}: median interruption at 10,000 Hz", "us", fast, "floor")


def sample() -> None:
    interruptions("30 frames", "deep", 30)


def summary() -> None:
    """Far too little to see in a run's time, so it is the interruptions that samples make, summed."""
    seconds, rate = 5, 10

    def lost_share(output: str, _: float) -> float:
        _, mean, count = map(float, output.split())
        return mean * count / (seconds * 1e6) * 100

    command = [WORKLOAD, "deep", "30", str(seconds)]
    figures = measure(installed("floor", "rankprof", "gperftools"), 3, rate, command, lost_share)
    show("Time lost at the rate of `summary`, the kernel's tick included", "%", figures, "floor")


def start() -> None:
    def added_to_true(rounds: int, *tools: str) -> Figures:
        return added(measure(installed("none", *tools), rounds, 200, ["true"], lambda _, time: time), 1000)

    figures = added_to_true(300, "rankprof", "unselected", "gperftools") | added_to_true(5, "perf", "hpcrun")
    show("Added to the start and end of a rank's first process", "ms", figures, "gperftools")


def peak_resident(tool: str) -> float:
    """Read from outside, page by page, as getrusage's peak is only an estimate."""
    peak = 0
    with tempfile.TemporaryDirectory() as folder:
        command = under(tool, 200, folder, [*LAMMPS, "-screen", "none", "-var", "steps", "200"])
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    pages = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
                    peak = max([peak, *map(int, re.findall(r"^Rss: +(\d+)", pages, re.MULTILINE))])
                time.sleep(0.02)
        assert process.returncode == 0
    return peak


def memory() -> None:
    def with_threads(count: int) -> Figures:
        return added(measure(tools, 3, 200, [WORKLOAD, "threads", str(count)], first_number))

    tools = installed("none", "rankprof", "gperftools", "hpcrun")
    figures = {tool: statistics.median(peak_resident(tool) for _ in range(3)) for tool in tools}
    show("Added to the peak resident memory of LAMMPS", "kB", added(figures), "gperftools")
    one, many = with_threads(0), with_threads(32)
    show("For each further thread", "kB", {tool: (many[tool] - one[tool]) / 32 for tool in one}, "hpcrun")


def lammps() -> None:
    def loop_time(output: str, _: float) -> float:
        return float(re.findall(r"Loop time of ([\d.]+)", output)[0])

    # On one core, so that what perf's own process costs is counted, as on a node whose cores all have ranks.
    os.sched_setaffinity(0, {max(cores := os.sched_getaffinity(0))})
    tools = installed("none", "floor", "rankprof", "perf", "hpcrun")
    # The best of many short runs: a shared host's noise is larger than the effect, and only ever adds.
    times = measure(tools, 25, 10000, [*LAMMPS, "-var", "steps", "20"], loop_time, min)
    os.sched_setaffinity(0, cores)
    percent = added(times, 100 / 50 / times["none"])
    show("LAMMPS slowdown at 200 Hz, as a fiftieth of that at 10,000 Hz", "%", percent, "perf")


def cold() -> None:
    interruptions("A new path in every sample", "wide", 30)
    interruptions("500 frames", "deep", 500)
    for action, title in (("create", "Create and join a thread"), ("fork", "Fork and wait"),
                          ("dlopen", "dlopen and dlclose")):
        tools = installed("none", "rankprof", "gperftools", "hpcrun")
        show(title, "us", measure(tools, 5, 200, [WORKLOAD, action, "1000"], first_number), "none")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sample, summary, start, memory, lammps, cold)}
    for name in sys.argv[2:] or parts:
        parts[name]()
