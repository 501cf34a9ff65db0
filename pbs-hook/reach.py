"""Reaches the nodes from a login host, as a user, through PBS alone."""
import argparse
import contextlib
import ctypes
import json
import os
import pwd
import re
import sys
import tempfile
import time
from typing import Any, Dict, List

from client import Failure, ask, mom_home, pbs_program, pbs_setting

POLL_SECONDS = 1
# The server learns that a job has really started only from its mom's first report.
START_SECONDS = 30
BAD_STATE = 15016
ERRANDS = {"publish": "hand in what it has measured", "pause": "pause its ranks",
           "resume": "resume its ranks"}
SPAWN_ERRORS = {15001: "PBS does not know the job", 15031: "PBS did not answer",
                15007: "only its owner can ask them, on a host from which PBS would let them delete it",
                BAD_STATE: "it is suspended, or is starting or ending",
                15070: "its primary mom does not answer"}


def list_nodes() -> None:
    """In the columns that rankprof doctor asks of Slurm. PBS's nodes have no one partition."""
    vnodes = json.loads(ask("pbsnodes", "-a", "-F", "json"), strict=False)["nodes"]
    hosts: Dict[str, str] = {}
    for name, vnode in vnodes.items():
        host = vnode.get("resources_available", {}).get("host", name)
        if hosts.get(host) != "free":
            hosts[host] = vnode["state"]
    for host, state in hosts.items():
        print(host, "", state, "up")


def attributes_of(job: str, *options: str) -> Dict[str, str]:
    """Empty for a job that PBS has forgotten. qstat folds long values with a tab."""
    try:
        listing = ask("qstat", "-f", *options, job).replace("\n\t", "")
    except Failure as failure:
        if "Job has finished" in str(failure) and not options:
            return attributes_of(job, "-x")
        if re.search("Unknown Job Id|illegally formed", str(failure)):
            return {}
        raise
    return dict(re.findall(r"^ *(Job Id|[\w.]+)(?::| =) (.*)$", listing, re.MULTILINE))


def describe_job(label: str) -> None:
    """A line with its state's letter, one with its hosts, and then the items of common/facts.h."""
    job = attributes_of(label)
    print(job.get("job_state", ""))
    print(",".join(dict.fromkeys(re.findall(r"(?:^|\+)([^/+]+)", job.get("exec_host", "")))))
    if not job:
        return
    folder = "".join(re.findall(r"(?:^|,)PBS_O_WORKDIR=((?:\\.|[^,])*)", job.get("Variable_List", ""))[:1])
    element = re.match(r"(\d+)\[(\d+)\]", job["Job Id"])
    project = job.get("project", "").replace("_pbs_project_default", "")
    facts = {
        "id": job["Job Id"], "label": job["Job Id"].partition(".")[0], "name": job.get("Job_Name", ""),
        "array_id": element.group(1) if element else "", "array_index": element.group(2) if element else "",
        "partition": job.get("queue", ""), "account": project or job.get("Account_Name", ""),
        "work_dir": re.sub(r"\\(.)", r"\1", folder), "profile": job.get("Resource_List.profile", ""),
    }
    sys.stdout.flush()
    sys.stdout.buffer.write("".join(f"{name}={value}\n" for name, value in facts.items()).encode())


def c_strings(words: List[str]) -> Any:
    return (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)


def run_as_owner(label: str, command: List[str]) -> None:
    """PBS would also let its operators start a task in a job."""
    job = attributes_of(label)
    users = {job.get("Job_Owner", "").partition("@")[0], job.get("euser")}
    if os.geteuid() != 0 and pwd.getpwuid(os.geteuid()).pw_name not in users:
        raise Failure("it is another user's, and only its owner or root may steer it")
    run_inside_job(label, command)


def run_inside_job(label: str, command: List[str]) -> None:
    """Runs `rankprof job VERB` on each host. Only PBS's library lets a job's owner start a task in it."""
    verb = command[2]
    if "[" in label:
        # The server sends the request to the mom of the array itself, which has none.
        raise Failure(f"PBS cannot start a task in an array's element. To {ERRANDS[verb]}, "
                      f'have its script run: rankprof job {verb} "$PBS_JOBID"')
    job = attributes_of(label).get("Job Id", label)
    script = os.path.join(os.path.dirname(__file__), "spawned.py")
    node_file = os.path.join(mom_home(), "aux", job)
    library = ctypes.CDLL(os.path.join(pbs_setting("PBS_EXEC"), "lib", "libpbs.so"))
    error_number = library["__pbs_errno_location"]
    error_number.restype = ctypes.POINTER(ctypes.c_int)
    connection = library.pbs_connect(None)
    if connection < 0:
        raise Failure("cannot connect to the PBS server")
    arguments = c_strings(["-I", script, "enter", pbs_program(""), node_file, *command])
    # The task has the job's variables: it must not be measured.
    variables = c_strings(["LD_PRELOAD="])
    deadline = time.monotonic() + START_SECONDS
    while True:
        status = library.pbs_py_spawn(connection, job.encode(), arguments, variables)
        number = error_number()[0]
        if status >= 0:
            break
        if number != BAD_STATE or time.monotonic() > deadline or attributes_of(job).get("job_state") != "R":
            raise Failure(SPAWN_ERRORS.get(number, f"PBS refused, with its error {number}"))
        time.sleep(POLL_SECONDS)
    if status:
        raise Failure(f"not every node could {ERRANDS[verb]}")


def submit(options: argparse.Namespace, output: str) -> str:
    hosts = options.nodes.split(",")
    command = [pbs_program("pbsdsh"), "--"] * (len(hosts) > 1) + options.command
    # Sites charge by -P or by -A.
    words = ["-P", options.project, "-A", options.project] * bool(options.project) + [
        "-N", "rankprof", "-m", "n", "-r", "n", "-o", output + ".out", "-e", output + ".err",
        "-l", "select=" + "+".join(f"1:ncpus=1:host={host}" for host in hosts), "-l", "place=free",
        "-l", "walltime=600", "--", *command]
    try:
        return ask("qsub", *["-q", options.queue] * bool(options.queue), *words).strip()
    except Failure as failure:
        # The queue in which a job ran may take jobs only from a routing queue.
        if not options.queue or "Access to queue is denied" not in str(failure):
            raise
    return ask("qsub", *words).strip()


def await_end(job: str, seconds: int) -> None:
    deadline = time.monotonic() + seconds
    try:
        while True:
            state = attributes_of(job).get("job_state", "F")
            if state == "F":
                return
            if state not in "RE" and time.monotonic() > deadline:
                raise Failure(f"its job did not start in {seconds} s")
            time.sleep(POLL_SECONDS)
    except (Failure, KeyboardInterrupt):
        with contextlib.suppress(Failure):
            ask("qdel", job)
        raise


def run_new_job(options: argparse.Namespace) -> None:
    """PBS hands output back as files, so these go in or above a folder that the nodes are meant to reach."""
    if os.geteuid() == 0:
        raise Failure("PBS runs no job of root's; run this as another user")
    shared = os.path.abspath(options.folder)
    while not os.path.isdir(shared):
        shared = os.path.dirname(shared)
    with tempfile.TemporaryDirectory(prefix=".rankprof-job-", dir=shared) as folder:
        output = os.path.join(folder, "job")
        await_end(submit(options, output), options.wait)
        if not os.path.exists(output + ".out"):
            raise Failure("PBS did not deliver its job's output; try from a folder that the nodes share")
        with open(output + ".out", "rb") as file:
            sys.stdout.buffer.write(file.read())
        # Login scripts write there too.
        with open(output + ".err", encoding="utf-8", errors="replace") as errors:
            faults = re.findall(r"^rankprof: (.*)", errors.read(), re.MULTILINE)
        if faults:
            raise Failure(faults[-1])
