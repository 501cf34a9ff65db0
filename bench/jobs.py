"""Times `rankprof jobs` on an archive of 100,000 jobs over 13 months.

usage: jobs.py BUILD [JOBS]

Root spreads them over 1,000 users; anyone else owns them all. A figure is the median of five runs."""
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

RANKPROF = str(Path(sys.argv[1]).resolve() / "rankprof")
JOBS = int(sys.argv[2]) if len(sys.argv) > 2 else 100_000
USERS = range(50_000, 51_000) if os.geteuid() == 0 else [os.geteuid()]
QUERIES = ["", "--sort wasted", "--sort efficiency --program code1* --since 90d", f"--user {USERS[0]}",
           "--format csv", "--format json", "--top all"]


def fill(archive: Path) -> None:
    draw = random.Random(1)
    files = defaultdict(list)
    for number in range(JOBS):
        uid, end = draw.choice(USERS), int(time.time()) - draw.randrange(395 * 86400)
        cores, elapsed, efficiency = 2 ** draw.randrange(12), draw.uniform(60, 86400), draw.random()
        fields = [1, 1_000_000 + number, end, 0, f"run-{draw.randrange(999)}", f"project{uid % 90}", "batch",
                  f"code{draw.randrange(300)}", "solver::relax_boundary",
                  f"/shared/rankprof/{uid}/records/{number}", elapsed, cores // 128 + 1, cores, cores,
                  elapsed * cores * efficiency, draw.randrange(1 << 34), efficiency,
                  elapsed * cores * (1 - efficiency) / 3600, "\n"]
        files[uid, time.strftime("%Y-%m.tsv", time.gmtime(end))].append("\t".join(map(str, fields)))
    for (uid, month), lines in files.items():
        path = archive / str(uid) / month
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_text("".join(lines))
        os.chown(path.parent, uid, -1)
        os.chown(path, uid, -1)


def measure(command: list[str]) -> tuple[float, float]:
    start = time.perf_counter()
    child = os.posix_spawn(command[0], command, os.environ,
                           file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)])
    _, status, usage = os.wait4(child, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder, "archive"))
        policy = Path(folder, "rankprof.conf")
        policy.write_text(f'archive = "{folder}/archive"')
        policy.chmod(0o644)
        print(f"rankprof jobs: {JOBS:,} jobs of {len(USERS):,} users, in the page cache\n")
        print("| Options | Elapsed | CPU |\n|---|---|---|")
        for query in QUERIES:
            runs = [measure([RANKPROF, "jobs", f"--config={policy}", *query.split()]) for _ in range(5)]
            elapsed, cpu = map(statistics.median, zip(*runs))
            print(f"| {query or 'none'} | {elapsed:.3f} s | {cpu:.3f} s |")


main()
