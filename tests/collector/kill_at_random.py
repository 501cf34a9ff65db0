"""kill_at_random.py RAW_SUMMARY COLLECTOR COMMAND...: kills the command at seeded random instants.

Each raw file must be readable, both while the command runs and afterwards, and hold the CPU time that the
kernel charged, but for the last sample and the cost of dying."""
import json
import os
import random
import signal
import subprocess
import sys
import time

ROUNDS = 300
# The tick can miss a thread several times over on a loaded machine; a typical round is held to less.
MOST_LOST, TYPICALLY_LOST = 0.08, 0.008


def main(raw_summary, collector, *command):
    chance = random.Random(1)
    lost = []
    for turn in range(ROUNDS):
        environment = {"RANKPROF_SPOOL": ".", "RANKPROF_TASK": f"kill:{turn}:0", "LD_PRELOAD": collector,
                       "RANKPROF_RATE": chance.choice(["200", "10000"])}
        path = f"kill.{turn}.raw"
        pid = os.posix_spawn(command[0], command, environment)
        while subprocess.run([raw_summary, path], capture_output=True).returncode != 0:
            assert os.waitpid(pid, os.WNOHANG)[0] == 0, f"round {turn}: no raw file appeared"
        time.sleep(chance.uniform(0, 0.025))
        subprocess.run([raw_summary, path], stdout=subprocess.DEVNULL, check=True)
        os.kill(pid, signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
        assert status == signal.SIGKILL, f"round {turn}: status {status}"
        raw = json.loads(subprocess.check_output([raw_summary, path]))
        lost.append(usage.ru_utime + usage.ru_stime - raw["cpu_time"])
        assert -0.002 < lost[-1] < MOST_LOST and not raw["finished"], f"round {turn}: {lost[-1]} lost: {raw}"
    median = sorted(lost)[ROUNDS // 2]
    assert median < TYPICALLY_LOST, f"{median} s lost in the median round"


if __name__ == "__main__":
    main(*sys.argv[1:])
