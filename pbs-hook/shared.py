"""What both hooks use.

PBS takes a hook as one file, so rankprof-pbs joins this file to each hook's own and fills in SETTINGS.
Hooks run on the Python that PBS was built with, which may be 3.6, and in the C locale.
"""
import re
import subprocess
import traceback
from typing import Any, Dict, List, NamedTuple, Optional

import pbs

SETTINGS: Dict[str, Any] = {}

EXIT_REFUSED = 2
ADMIT_SECONDS = 5


class Refusal(Exception):
    """The policy does not take the job; the text is for its user."""


class Answer(NamedTuple):
    status: int
    values: Dict[str, str]  # from its NAME=VALUE lines
    messages: str


def text(value: Any) -> str:
    """PBS's values are objects that compare unequal to strings, and None when unset."""
    return "" if value is None else str(value)


def log(message: str) -> None:
    pbs.logmsg(pbs.LOG_WARNING, "rankprof: " + message.encode("ascii", "backslashreplace").decode())


def log_fault() -> None:
    log(" | ".join(traceback.format_exc().splitlines()[-3:]))


def as_bytes(words: List[str]) -> List[bytes]:
    return [word.encode("utf-8", "surrogateescape") for word in words]


def rankprof(arguments: List[str], seconds: float) -> Answer:
    command = [SETTINGS["rankprof"]] + arguments + ["--config=" + SETTINGS["config"]]
    process = subprocess.Popen(as_bytes(command), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                               stderr=subprocess.PIPE, env={"PATH": "/usr/bin:/bin"}, cwd="/")
    try:
        out, err = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        process.kill()  # and no waiting: it may be stuck on a dead file server
        raise
    lines = out.decode("utf-8", "replace").split("\n")
    values = {name: value for name, _, value in (line.partition("=") for line in lines) if name}
    return Answer(process.returncode, values, err.decode("utf-8", "replace").strip())


def admit(profile: str, facts: Dict[str, Optional[str]]) -> Dict[str, str]:
    known = [f"--{name}={value}" for name, value in facts.items() if value is not None]
    answer = rankprof(["admit", "--profile=" + profile] + known, ADMIT_SECONDS)
    if answer.status == EXIT_REFUSED:
        raise Refusal(answer.messages)
    if answer.status != 0:
        raise RuntimeError(f"rankprof admit ended with status {answer.status}: {answer.messages}")
    return answer.values


def account_of(job: Any) -> str:
    """Sites charge by -P or by -A."""
    project = text(job.project)
    return project if project not in ("", "_pbs_project_default") else text(job.Account_Name)


def array_size(indices: str) -> int:
    ranges = re.findall(r"(\d+)(?:-(\d+)(?::(\d+))?)?", indices.partition("%")[0])
    return sum(len(range(int(first), int(last or first) + 1, int(step or 1) or 1))
               for first, last, step in ranges)
