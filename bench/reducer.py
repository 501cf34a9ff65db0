"""Measures the way from raw data to results, on real LAMMPS runs and on large jobs drawn from one.

usage: reducer.py BUILD BINDIR [small] [node] [ranks] [contexts] [threads] [large]

A figure is the median of its rounds. Memory is the peak of the largest process, and never below this
script's own. Inputs lie in TMPDIR, and in the page cache."""
import ctypes.util
import functools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, NamedTuple

BUILD, INSTALLED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve() / "rankprof"
RANKPROF = str(BUILD / "rankprof")
STAGE = str(BUILD / "tests/reducer/stage")
INPUT = Path(__file__).resolve().with_name("lennard-jones.lammps")
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
LAMMPS = ["lmp", "-in", str(INPUT), "-log", "none", "-screen", "none", "-var", "steps"]
CORES = len(os.sched_getaffinity(0))

Command = list[str]


class Cost(NamedTuple):
    elapsed: float
    cpu: float
    megabytes: float


def cost_of(command: Command) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command[:8])}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def cost_of_stages(*stages: list[Command]) -> Cost:
    """The commands of a stage share the cores."""
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        costs = [cost for stage in stages for cost in pool.map(cost_of, stage)]
    return Cost(time.perf_counter() - start, sum(cost.cpu for cost in costs),
                max(cost.megabytes for cost in costs))


def show(title: str, rounds: int, *stages: list[Command], output: str = "") -> Cost:
    costs = [cost_of_stages(*stages) for _ in range(rounds)]
    cost = Cost._make(statistics.median(figures) for figures in zip(*costs))
    size = f"{os.path.getsize(output) / 1e6:9.2f} MB on disk" if output else ""
    print(f"  {title:40}{cost.elapsed:8.3f} s{cost.cpu:8.3f} s of CPU{cost.megabytes:6.0f} MB{size}",
          flush=True)
    return cost


@functools.cache
def real_ranks() -> list[str]:
    """Sampled fast, so that there are more call paths to draw from than any one rank gets."""
    os.mkdir("real")
    subprocess.run(["env", f"RANKPROF_SPOOL={os.path.abspath('real')}", "RANKPROF_TASK=bench:0:1",
                    "RANKPROF_RATE=2000", f"LD_PRELOAD={BUILD}/collector/librankprof.so", *MPIRUN, *LAMMPS,
                    "1000"], check=True)
    return sorted(map(str, Path("real").glob("mpirun*.raw")))


def make_node(node: int, ranks: int, size: int, threads: int = 1, variants: int = 1) -> Command:
    """Returns the command that folds it."""
    spool = f"job/n{node}"
    os.makedirs(spool)
    shape = map(str, (node * ranks, ranks, size, threads, variants))
    subprocess.run([str(BUILD / "bench/multiply"), spool, *shape, *real_ranks()], check=True)
    return [STAGE, "fold", spool, f"n{node:05}", f"{spool}.part"]


def merge(folds: list[Command]) -> list[Command]:
    return [[STAGE, "merge", "job/profile.h5", *(fold[-1] for fold in folds)]]


def reduce_job(title: str, nodes: int, ranks: int, threads: int = 1, variants: int = 1) -> None:
    folds = [make_node(node, ranks, nodes * ranks, threads, variants) for node in range(nodes)]
    show(title, 5, folds, merge(folds), output="job/profile.h5")
    shutil.rmtree("job")


def small() -> None:
    def after_the_end() -> float:
        command = [RANKPROF, "run", "-o", "job", "sh", "-c", '"$@" && date +%s.%N', "sh", *MPIRUN, *LAMMPS]
        ended = subprocess.run([*command, "1000"], capture_output=True, text=True, check=True).stdout
        elapsed = time.time() - float(ended)
        shutil.rmtree("job")
        return elapsed

    print("2 LAMMPS ranks")
    if not INSTALLED.exists():
        print("  skipped: 'rankprof run' needs 'make install'")
        return
    ours = statistics.median(after_the_end() for _ in range(3))
    print(f"  {'from the end to all three result files':40}{ours:8.3f} s")
    profiler, program = ctypes.util.find_library("profiler"), shutil.which("lmp")
    if profiler and program and shutil.which("google-pprof"):
        subprocess.run([*MPIRUN, "sh", "-c", 'CPUPROFILE=cpu.$OMPI_COMM_WORLD_RANK exec env "$@"', "sh",
                        "CPUPROFILE_FREQUENCY=200", f"LD_PRELOAD={profiler}", *LAMMPS, "1000"],
                       capture_output=True, check=True)
        files = sorted(map(str, Path().glob("cpu.*")))
        peer = show("google-pprof --text", 3, [["google-pprof", "--text", program, *files]])
        print(f"  rankprof is {peer.elapsed / ours:.1f} times as fast")


def node() -> None:
    print("One node with 128 ranks")
    fold = make_node(0, 128, 128)
    show("fold", 9, [fold], output=fold[-1])
    show("fold and merge", 9, [fold], merge([fold]), output="job/profile.h5")
    shutil.rmtree("job")


def ranks() -> None:
    print("Raw data to database")
    reduce_job("4,096 ranks in one spool", 1, 4096)
    reduce_job("4,096 ranks on 32 nodes", 32, 128)


def contexts() -> None:
    print("Raw data to database, with many call paths")
    reduce_job("256 ranks, about 200,000 contexts", 2, 128, variants=2200)


def threads() -> None:
    print("Raw data to database, with 64 threads a rank")
    reduce_job("64 ranks on 8 nodes", 8, 8, threads=64)


def large() -> None:
    def make_part(node: int) -> Command:
        fold = make_node(node, 100, 100_000)
        cost_of(fold)
        shutil.rmtree(fold[2])
        return fold

    print("Parts to database")
    real_ranks()
    with ThreadPoolExecutor(CORES) as pool:
        folds = list(pool.map(make_part, range(1000)))
    show("10,000 ranks from 100 parts", 3, merge(folds[:100]), output="job/profile.h5")
    show("100,000 ranks from 1,000 parts", 3, merge(folds), output="job/profile.h5")
    for words in ("report", "report --view functions", "report --view functions --rank 77777"):
        show(words, 5, [[RANKPROF, *words.split(), "job/profile.h5"]])
    shutil.rmtree("job")


if __name__ == "__main__":
    every: tuple[Callable[[], None], ...] = (small, node, ranks, contexts, threads, large)
    parts = {part.__name__: part for part in every}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[3:] or parts:
            parts[name]()
