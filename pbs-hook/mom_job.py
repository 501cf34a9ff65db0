"""A job as a mom's hook sees it."""
import grp
import os
import pwd
import re
import subprocess
from typing import Any, Dict, List, Tuple

import pbs

from shared import account_of, array_size, as_bytes, log_fault, text

COPY_SECONDS = 5
# Exit statuses of PBS's own.
ENDINGS = {-4: "node failure", -11: "requeued", -14: "node failure", -20: "node failure", -24: "CPU limit",
           -25: "CPU limit", -26: "memory limit", -27: "memory limit", -28: "CPU time limit",
           -29: "time limit"}
SIGNALLED = 256


def mom_path(name: str) -> str:
    return os.path.join(pbs.pbs_conf.get("PBS_MOM_HOME") or pbs.pbs_conf["PBS_HOME"], "mom_priv", name)


def variable(job: Any, name: str) -> str:
    """Variable_List keeps its values escaped, and is None when one of them is not UTF-8."""
    variables = job.Variable_List
    return re.sub(r"\\(.)", r"\1", text(variables.get(name))) if variables is not None else ""


def set_variable(job: Any, name: str, value: str) -> None:
    job.Variable_List[name] = re.sub(r"([\\,'\"])", r"\\\1", value)


def short_name(host: str) -> str:
    return host.partition(".")[0].lower()


def hosts_of(job: Any) -> List[str]:
    """The host of each chunk."""
    chunks = text(job.exec_host2 or job.exec_host).split("+")
    return [short_name(re.split("[:/]", chunk)[0]) for chunk in chunks]


def holdings(job: Any) -> List[Tuple[str, str, Dict[str, str]]]:
    """Host, vnode and resources, for each part of each chunk."""
    chunks = re.findall(r"\(([^)]*)\)", text(job.exec_vnode))
    parts = [(host, part.split(":"))
             for host, chunk in zip(hosts_of(job), chunks) for part in chunk.split("+")]
    return [(host, words[0], dict(re.findall(r"(\w+)=(\S+)", " ".join(words[1:])))) for host, words in parts]


def amount(resources: Dict[str, str], name: str) -> int:
    number, unit = re.findall(r"(\d*)([kmgtp]?)", resources.get(name, "").lower())[0]
    return int(number or 0) << 10 * ("kmgtp".index(unit) + 1 if unit else 0)


def own_host(event: Any) -> str:
    """A mom's own name need not be the one by which the server knows it."""
    hosts = hosts_of(event.job)
    if event.job.in_ms_mom():
        return hosts[0]
    name = short_name(pbs.get_local_nodename())
    by_vnode = [host for host, vnode, _ in holdings(event.job) if short_name(vnode.partition("[")[0]) == name]
    return name if name in hosts or not by_vnode else by_vnode[0]


def ask_server(vnodes: List[str]) -> List[Any]:
    """Only the server knows a vnode's sharing. When it does not answer, the job's request is believed."""
    try:
        server = pbs.server()
        return [vnode for vnode in map(server.vnode, vnodes) if vnode is not None]
    except Exception:
        log_fault()
        return []


def why_shared(job: Any, vnodes: List[str], described: List[Any]) -> str:
    """The fact that the policy needs: how another job could come to run here, if it could."""
    place = text(job.Resource_List["place"]).split(":")
    sharing = {vnode.sharing for vnode in described}
    if sharing & {pbs.ND_IGNORE_EXCL}:
        return "the site has set sharing=ignore_excl there"
    if "exclhost" in place or pbs.ND_FORCE_EXCLHOST in sharing:
        return ""
    if "excl" not in place and pbs.ND_FORCE_EXCL not in sharing:
        return "the job's place is not exclhost"
    if any("[" in vnode for vnode in vnodes):
        return "the job holds vnodes and not the host, which takes a request with select"
    return ""


def identity(job: Any) -> Tuple[int, int]:
    user = pwd.getpwnam(text(job.euser))
    try:
        return user.pw_uid, grp.getgrnam(text(job.egroup)).gr_gid
    except KeyError:
        return user.pw_uid, user.pw_gid


def label_facts(job: Any) -> Dict[str, Any]:
    label = text(job.id).partition(".")[0]
    element = re.fullmatch(r"(\d+)\[(\d+)\]", label)
    array_id, array_index = element.groups() if element else ("", "")
    return {"id": text(job.id), "label": label, "array_id": array_id, "array_index": array_index}


def array_facts(job: Any) -> Dict[str, int]:
    """Only the server knows them. The time tells an array from an earlier one that had its id."""
    array_id, is_element = re.subn(r"\[\d+\]", "[]", text(job.id))
    try:
        array = pbs.server().job(array_id) if is_element else None
        if array is not None:
            size = array_size(text(array.array_indices_submitted))
            return {"submitted": int(array.ctime), "array_size": size}
    except Exception:
        log_fault()
    return {}


def node_facts(event: Any, asked: bool) -> Dict[str, Any]:
    """Jobs that do not ask are many, and cost the server no request."""
    job, host = event.job, own_host(event)
    hosts = list(dict.fromkeys(hosts_of(job)))
    everywhere = holdings(job)
    here = [(vnode, resources) for where, vnode, resources in everywhere if where == host]
    vnodes = sorted({vnode for vnode, _ in here})
    described = ask_server(vnodes) if asked else []
    shared = why_shared(job, vnodes, described)
    requested = sum(amount(resources, "ncpus") for _, _, resources in everywhere)
    requested_here = sum(amount(resources, "ncpus") for _, resources in here)
    cores = sum(int(vnode.resources_available["ncpus"] or 0) for vnode in described) or os.cpu_count() or 0
    return {
        "node": host, "node_index": hosts.index(host), "node_count": len(hosts), "why_shared": shared,
        "requested_cores": requested,
        "allocated_cores": requested if shared else max(cores * len(hosts), requested),
        "node_cores": cores, "node_allocation": requested_here if shared else max(cores, requested_here),
        "node_memory": sum(amount(resources, "mem") for _, resources in here),
        "gpus": sum(amount(resources, "ngpus") for _, _, resources in everywhere),
    }


def job_facts(event: Any, asked: bool) -> Dict[str, Any]:
    """With the keys of common/facts.h."""
    job = event.job
    uid, gid = identity(job)
    return {
        "scheduler": "pbs", "uid": uid, "gid": gid, "name": text(job.Job_Name), "account": account_of(job),
        "partition": text(job.queue), "work_dir": variable(job, "PBS_O_WORKDIR") or pwd.getpwuid(uid).pw_dir,
        "attempt": max(int(job.run_version or 1) - 1, 0), **label_facts(job), **node_facts(event, asked),
        **(array_facts(job) if asked else {}),
    }


def ending_of(job: Any) -> str:
    status = int(job.Exit_status or 0)
    if status > SIGNALLED:
        return f"killed by signal {status - SIGNALLED}"
    if status < 0:
        return ENDINGS.get(status, f"ended by PBS with its status {status}")
    return f"exit status {status}" if status else "completed"


def stream_file(job: Any, stream: str) -> str:
    """The file on the primary that takes the job's "o" or "e" stream, or ""."""
    if job.interactive:
        return ""
    joined = text(job.Join_Path)
    to_output = joined == "oe" or (stream == "o" and joined != "eo")
    return text(job.stdout_file() if to_output else job.stderr_file())


def copy_as_user(job: Any, operands: List[str], content: bytes = b"") -> bytes:
    """Runs dd. Its files may lie in the user's folders, so root does not open them."""
    uid, gid = identity(job)
    groups = os.getgrouplist(text(job.euser), gid)

    def become_user() -> None:
        os.umask(0o077)
        if os.geteuid() != uid:
            os.setgroups(groups)
            os.setgid(gid)
            os.setuid(uid)

    copier = subprocess.Popen(as_bytes(["/bin/dd", "status=none", *operands]), stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, preexec_fn=become_user,
                              cwd="/")
    try:
        return copier.communicate(content, timeout=COPY_SECONDS)[0]
    except subprocess.TimeoutExpired:
        copier.kill()
        return b""


def append_as_user(job: Any, path: str, content: bytes, create: bool = False) -> None:
    if path and content:
        copy_as_user(job, ["of=" + path, "oflag=append,nonblock",
                           "conv=notrunc" if create else "conv=notrunc,nocreat"], content)


def results_folder(job: Any, spool: str) -> str:
    """The one that `rankprof job begin` has chosen, or ""."""
    facts = copy_as_user(job, [f"if={spool}/facts", "iflag=nonblock", "bs=64k", "count=1"])
    items = facts.decode("utf-8", "surrogateescape").split("\0")
    return next((item.partition("=")[2] for item in items if item.startswith("results=")), "")
