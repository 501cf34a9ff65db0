"""The moms' hook: runs `rankprof job begin` and `rankprof job end`, as the Slurm plugin does.

An exception at execjob_begin would requeue the job and then hold it, and one in the epilogue would
skip the site's later hooks, so none leaves this file.
"""
import contextlib
import os
import re
import shlex
import time
from typing import Any, Callable, Dict

import pbs

from mom_job import append_as_user, ending_of, job_facts, mom_path, results_folder
from mom_job import set_variable, stream_file, variable
from shared import EXIT_REFUSED, SETTINGS, Refusal, admit, as_bytes, log, log_fault, rankprof, text
from site_epilogue import run_site_epilogue

BEGIN_SECONDS = 25
END_SECONDS = 3600  # the policy's own deadline is what bounds it
RUNNING_JOBS = "/run/rankprof"
# These two carry what the primary knows at the start to the sisters, and to its own epilogue.
START = "RANKPROF_START"
NOTICE = "RANKPROF_NOTICE"
USERS_OWN = ("RANKPROF_PROFILE", "RANKPROF_CONFIG")
WHERE_TO_LOOK = "rankprof: for the report, now or later, run on the login host: rankprof report {what}"
LOST_RANKS = ("rankprof: Unless their node failed, the ranks that left no data may have been started by ssh, "
              "outside the job. With Open MPI, add --mca plm_rsh_agent {agent} to mpirun.\n")


def users_preload(job: Any) -> str:
    entries = filter(None, re.split("[: ]", variable(job, "LD_PRELOAD")))
    return ":".join(entry for entry in entries if not os.path.basename(entry).startswith("librankprof"))


def forget_instructions(job: Any) -> None:
    """Those of an earlier attempt, of the primary, or of the job from which this one was submitted."""
    if not variable(job, "RANKPROF_SCHEDULED") and not variable(job, NOTICE):
        return
    for name in list(job.Variable_List):
        if name.startswith("RANKPROF_") and name not in USERS_OWN:
            job.Variable_List[name] = None
    if users_preload(job):
        set_variable(job, "LD_PRELOAD", users_preload(job))
    elif "LD_PRELOAD" in job.Variable_List:
        job.Variable_List["LD_PRELOAD"] = None


def instruct(job: Any, instructions: Dict[str, str], facts: Dict[str, Any]) -> None:
    """The job's own processes on a node, the script's or pbsdsh's, are that node's rank of one step."""
    ours = instructions["LD_PRELOAD"].split(":")
    # As task_preload does: the memory probe must come before an allocator of the user's, but for ASan's.
    has_asan = re.search(r"libasan|libclang_rt\.asan", users_preload(job))
    leading = int(os.path.basename(ours[0]).startswith("librankprof-memory") and not has_asan)
    preload = ":".join(filter(None, (*ours[:leading], users_preload(job), *ours[leading:])))
    task = f"batch:{facts['node_index']}:0"
    own = {"LD_PRELOAD": preload, "RANKPROF_TASK": task, START: str(facts["start"])}
    for name, value in {**instructions, **own}.items():
        set_variable(job, name, value)


def leave_notice(job: Any, profile: str, facts: Dict[str, Any], messages: str) -> None:
    whose = {name: str(facts[name]) for name in ("uid", "gid", "account", "partition")}
    notice = admit(profile, dict(whose))["notice"]
    lines = ["rankprof: " + notice] * bool(notice) + messages.splitlines()
    spool = variable(job, "RANKPROF_SPOOL")
    if job.interactive and spool:
        # Its terminal is not open yet, and is gone before the epilogue, so the collector shows this.
        # The job's id would lead to the folder only for as long as PBS remembers the job.
        lines.append(WHERE_TO_LOOK.format(what=shlex.quote(results_folder(job, spool) or facts["label"])))
        append_as_user(job, spool + "/greeting", as_bytes(["\n".join(lines) + "\n"])[0], create=True)
        set_variable(job, "RANKPROF_GREETING", "1")
    elif lines:
        set_variable(job, NOTICE, "\t".join(lines))


def refuse(event: Any, reason: str) -> None:
    """PBS shows users no hook's reason, so it goes where the job's errors would have."""
    job = event.job
    path = text(job.Output_Path if text(job.Join_Path) == "oe" else job.Error_Path).split(":", 1)[-1]
    with contextlib.suppress(Exception):
        append_as_user(job, path, as_bytes([reason + "\n"])[0], create=True)
    job.delete()
    event.reject(reason)


def begin(event: Any) -> None:
    job = event.job
    profile = text(job.Resource_List["profile"])
    primary_start = "" if job.in_ms_mom() else variable(job, START)
    forget_instructions(job)
    facts = job_facts(event, asked=profile not in ("", "off"))
    facts["start"] = int(primary_start) if primary_start.isdigit() else int(time.time())
    answer = rankprof(["job", "begin"] + ["--profile=" + profile] * bool(profile) +
                      [f"{name}={value}" for name, value in facts.items()], BEGIN_SECONDS)
    if answer.status == EXIT_REFUSED and profile:
        refuse(event, answer.messages)
    if answer.messages:
        log(f"{job.id}: {answer.messages}")
    if job.Variable_List is None:
        return
    if "LD_PRELOAD" in answer.values:
        instruct(job, answer.values, facts)
    if profile and job.in_ms_mom():
        with contextlib.suppress(Refusal):
            leave_notice(job, profile, facts, answer.messages)


def end(job_id: str, *options: str) -> Dict[str, str]:
    answer = rankprof(["job", "end", *options, job_id], END_SECONDS + 10)
    if answer.messages:
        log(f"{job_id}: {answer.messages}")
    return answer.values


def account(job: Any, headline: Dict[str, str]) -> None:
    """A record's fields are separated by spaces, and a string that looks like JSON is taken for it."""
    for name, kind in SETTINGS["figures"].items():
        value = headline.get(name)
        if value:
            word = re.sub(r"[^A-Za-z0-9.:<>+-]", "_", value)[:80]
            job.resources_used["rankprof_" + name] = round(float(value), 4) if kind == "float" else word


def end_on_primary(job: Any) -> None:
    output = stream_file(job, "e")
    notice = variable(job, NOTICE)
    if notice:
        append_as_user(job, output, as_bytes([notice.replace("\t", "\n") + "\n"])[0])
    headline = end(text(job.id), "--merge=now", "--headline", "--ending=" + ending_of(job),
                   "--output=" + output)
    if text(job.Resource_List["profile"]) not in ("", "off") and float(headline.get("lost_ranks", 0)):
        append_as_user(job, output, as_bytes([LOST_RANKS.format(agent=SETTINGS["agent"])])[0])
    account(job, headline)


def end_forgotten_job(job: Any) -> None:
    """One that ended while the hook was disabled or the mom was down. The mom has a file for each job."""
    def is_here(name: str) -> bool:
        return os.path.exists(mom_path(f"jobs/{name}.JB"))

    names = os.listdir(RUNNING_JOBS) if os.path.isdir(RUNNING_JOBS) and is_here(text(job.id)) else []
    # Slurm's ids, on a node that serves both, have no server's name.
    forgotten = [name for name in names if re.match(r"\d+(\[\d+\])?\.", name) and not is_here(name)]
    if forgotten:
        end(min(forgotten), "--merge=now")


def guarded(work: Callable[..., Any], *arguments: Any) -> None:
    try:
        work(*arguments)
    except Exception:
        log_fault()


def handle(event: Any) -> None:
    job = event.job
    if event.type == pbs.EXECJOB_BEGIN:
        begin(event)
    elif event.type == pbs.EXECJOB_END:
        # No epilogue runs for a job that fails to start, or on a sister that has lost its primary.
        if os.path.lexists(os.path.join(RUNNING_JOBS, text(job.id))):
            end(text(job.id))
        end_forgotten_job(job)
    elif not job.in_ms_mom():
        end(text(job.id), "--merge=never")
    else:
        guarded(end_on_primary, job)
        if SETTINGS["site_epilogue"]:
            run_site_epilogue(job)


guarded(handle, pbs.event())
