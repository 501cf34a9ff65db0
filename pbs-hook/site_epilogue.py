"""PBS stops running mom_priv/epilogue once any epilogue hook exists, so this runs it as the mom would."""
import contextlib
import os
import re
import signal
import stat
import subprocess
import tempfile
from typing import IO, Any, Dict, List, Optional

import pbs

from mom_job import append_as_user, mom_path, stream_file
from shared import as_bytes, log, text

DEFAULT_ALARM = 30
EXIT_REQUEUE = 2


def settings_in(path: str, pattern: str) -> List[Any]:
    with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        return re.findall(pattern, file.read(), re.MULTILINE)
    return []


def is_runnable(script: str) -> bool:
    """By the mom's own rule."""
    try:
        status = os.stat(script)
    except FileNotFoundError:
        return False
    if status.st_uid == os.geteuid() and stat.S_ISREG(status.st_mode) and status.st_mode & 0o522 == 0o500:
        return True
    log(f"{script} is not run: it must be root's, executable, and writable by no one else")
    return False


def script_arguments(job: Any) -> List[str]:
    values = [job.id, job.euser, job.egroup, job.Job_Name, job.session_id or 0, job.Resource_List,
              job.resources_used, job.queue, text(job.Account_Name) or "null", job.Exit_status or 0]
    return [text(value) for value in values]


def script_environment(job: Any) -> Dict[bytes, bytes]:
    pairs = settings_in(pbs.pbs_conf.get("PBS_ENVIRONMENT", ""), r"^(\w+)=(.*)$")
    environment = {**os.environ, **dict(pairs), "PBS_JOBDIR": text(job.jobdir)}
    return dict(zip(as_bytes(list(environment)), as_bytes(list(environment.values()))))


def wait_for_script(script: str, job: Any, out: IO[bytes], err: IO[bytes]) -> Optional[int]:
    alarms = settings_in(mom_path("config"), r"^\$prologalarm\s+(\d+)")
    folder = as_bytes([text(job.jobdir)])[0]
    process = subprocess.Popen(as_bytes([script] + script_arguments(job)), stdin=subprocess.DEVNULL,
                               stdout=out, stderr=err, env=script_environment(job), start_new_session=True,
                               cwd=folder if os.access(folder, os.X_OK) else b"/")
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(int(alarms[-1]) if alarms else DEFAULT_ALARM)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.returncode


def run_site_epilogue(job: Any) -> None:
    script = mom_path("epilogue")
    if not is_runnable(script):
        return
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        joined = stream_file(job, "o") == stream_file(job, "e")
        status = wait_for_script(script, job, out, out if joined else err)
        for stream, file in (("o", out), ("e", err)):
            file.seek(0)
            append_as_user(job, stream_file(job, stream), file.read())
    if status != 0:
        log(f"{script} " + ("ran out of time" if status is None else f"ended with status {status}"))
    if status == EXIT_REQUEUE and job.is_checkpointed():
        job.rerun()
