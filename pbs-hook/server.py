"""The queuejob and modifyjob hook: asks the policy, and reserves whole nodes when it says so.

It blocks the whole server, so a job that asks for no profile starts no process here.
"""
import pwd
import re
from typing import Any, Dict, Optional

import pbs

from shared import SETTINGS, Refusal, account_of, admit, array_size, log_fault, text

# Holds "place=..." or "nodes=..." as the user had it, for when qalter takes the profile away.
UNRESERVED = "rankprof_unreserved"
QSUB_ALWAYS_SETS = ("Checkpoint", "Hold_Types", "Join_Path", "Keep_Files", "Mail_Points")
SHARING = ("excl", "exclhost", "shared")
# PBS's own resources that belong in a chunk, and that it forbids beside select. SETTINGS has the site's.
IN_CHUNK = ("ncpus mem vmem mpiprocs ompthreads host vnode arch vntype aoe eoe hbmem naccelerators "
            "accelerator accelerator_model accelerator_memory accelerator_group").split()


class Request:
    """A job as it will be: at qalter, the changes laid over the old job."""

    def __init__(self, event: Any) -> None:
        self.resources = event.job.Resource_List
        self.altering = event.type == pbs.MODIFYJOB
        self.new = event.job
        self.old = event.job_o if self.altering else event.job
        self.user = text(self.old.euser) or ("" if text(self.new.User_List) else text(event.requestor))

    def gives(self, name: str) -> bool:
        return self.resources[name] is not None

    def value(self, name: str) -> str:
        return text(self.resources[name] if self.gives(name) else self.old.Resource_List[name])

    def changes_terms(self) -> bool:
        """Whether the policy must be asked again, for a job that has its profile already."""
        return any(map(self.gives, ("place", "select", "nodes"))) or bool(account_of(self.new))

    def queue(self) -> Any:
        server = pbs.server()
        name = text(self.old.queue) or text(server.default_queue)
        return server.queue(name) if name else None

    def defaults(self, *names: str) -> Dict[str, str]:
        """What the site gives a job that does not say. A maximum stands in for a missing default."""
        holders = [holder for holder in (self.queue(), pbs.server()) if holder is not None]
        lists = [each.resources_default for each in holders] + [each.resources_max for each in holders]
        return {name: next(filter(None, (text(each[name]) for each in lists)), "") for name in names}


def submission_facts(request: Request) -> Dict[str, Optional[str]]:
    """None is what only the node will know, where the policy is asked again."""
    queue = request.queue()
    facts = {
        "account": account_of(request.new) or account_of(request.old) or None,
        "partition": text(queue) if queue is not None and queue.queue_type == pbs.QTYPE_EXECUTION else None,
        "array-size": str(array_size(text(request.old.array_indices_submitted))),
    }
    try:
        user = pwd.getpwnam(request.user)
    except KeyError:
        return facts
    return {**facts, "uid": str(user.pw_uid), "gid": str(user.pw_gid)}


def gather_profile(request: Request) -> str:
    """qsub cuts -l profile=hotspots,rank=3 into two resources; this joins them again."""
    items = [text(request.resources["profile"])]
    for name in filter(request.gives, SETTINGS["items"]):
        if not request.gives("profile"):
            raise Refusal(f"rankprof: '{name}' is an item of a profile; "
                          f"write the whole of it, as in -l profile=hotspots:rank=3")
        value = text(request.resources[name])
        items.append(f"{name}={value}" if value else name)
        request.resources[name] = None
    items.sort(key=lambda item: bool(re.search(r"(?i)(^|[,:+;])\s*out\s*=", item)))  # it takes the rest
    return ",".join(filter(None, items))


def reserve_by_place(request: Request, place: str) -> None:
    kept = [part for part in place.split(":") if part and part.lower() not in SHARING]
    request.resources["place"] = pbs.place(":".join(kept + ["exclhost"]))
    request.resources[UNRESERVED] = "place=" + (place or "free")


def reserve_by_nodes(request: Request, nodes: str) -> None:
    request.resources["nodes"] = re.sub("#(excl|shared)", "", nodes) + "#excl"
    request.resources[UNRESERVED] = "nodes=" + nodes


def take_chunk(request: Request) -> str:
    """The select that PBS would make of an old-style request; nodes=1#excl would lose host and mpiprocs."""
    parts = ["1"]
    names = [name for name in IN_CHUNK + SETTINGS["in_chunk"] if name in request.resources]
    for name, default in request.defaults(*names).items():
        value = text(request.resources[name]) or default
        if value:
            parts.append(f'{name}="{value}"' if re.search(r"[+:=()]", value) else f"{name}={value}")
        if request.gives(name):
            delattr(request.resources, name)  # None would leave a number set, as 0
    return ":".join(parts)


def reserve_at_submission(request: Request) -> None:
    defaults = request.defaults("select", "place")
    if request.gives("select") or request.gives("place"):
        reserve_by_place(request, request.value("place") or defaults["place"])
    elif request.gives("nodes"):
        reserve_by_nodes(request, request.value("nodes"))
    else:
        chunk = take_chunk(request)
        request.resources["select"] = pbs.select(defaults["select"] or chunk)
        reserve_by_place(request, defaults["place"] if defaults["select"] else "pack")


def reserve_at_alteration(request: Request) -> None:
    """PBS works place out afresh from nodes, for as long as the job has those."""
    reserved = bool(request.value(UNRESERVED))
    if request.value("nodes") and not request.gives("select"):
        if request.gives("nodes") or "#excl" not in request.value("nodes"):
            reserve_by_nodes(request, request.value("nodes"))
    elif request.gives("place") or not reserved or "exclhost" not in request.value("place").split(":"):
        reserve_by_place(request, request.value("place"))


def check_reservation(request: Request) -> None:
    """PBS refuses a job that is more exclusive than its reservation, for a place that the user never gave."""
    queue = text(request.old.queue)
    reservation = pbs.server().resv(queue) if re.fullmatch(r"[RSM]\d+", queue) else None
    place = text(reservation.Resource_List["place"]) if reservation is not None else ""
    needed = "excl" if request.value("nodes") and not request.gives("select") else "exclhost"
    if place and needed not in place:
        raise Refusal(f"rankprof: a profiled job gets whole nodes, and reservation {queue} does not hold its "
                      f"nodes whole; make one with pbs_rsub -l place=exclhost")


def release(request: Request) -> None:
    name, _, value = text(request.old.Resource_List[UNRESERVED]).partition("=")
    if not request.altering or name not in ("place", "nodes"):
        return
    if not any(map(request.gives, ("place", "nodes"))) and request.value(name):
        request.resources[name] = pbs.place(value) if name == "place" else value
    request.resources[UNRESERVED] = None


def has_lost_variables(job: Any) -> bool:
    """Any queuejob hook makes PBS drop all of them when one is not UTF-8. qsub always sends some."""
    from_qsub = all(getattr(job, name) is not None for name in QSUB_ALWAYS_SETS)
    return from_qsub and job.Variable_List is None


def handle(request: Request) -> None:
    if not request.altering and has_lost_variables(request.new):
        raise Refusal("rankprof: PBS would run this job with no environment, since a variable's value or "
                      "the current folder's name is not UTF-8; leave that variable out, or submit elsewhere")
    profile = gather_profile(request)
    if not request.gives("profile") and request.changes_terms():
        profile = request.value("profile")
    if not profile:
        if request.gives("profile"):
            release(request)
        return
    decision = admit(profile, submission_facts(request))
    request.resources["profile"] = decision["profile"]
    if decision["whole_nodes"] != "1":
        release(request)
        return
    check_reservation(request)
    if request.altering:
        reserve_at_alteration(request)
    else:
        reserve_at_submission(request)


def asks(event: Any) -> bool:
    try:
        return text(event.job.Resource_List["profile"]).strip().lower() not in ("", "off")
    except Exception:
        return False


def main() -> None:
    event = pbs.event()
    try:
        handle(Request(event))
    except Refusal as refusal:
        event.reject(str(refusal))
    except Exception as fault:
        log_fault()
        if asks(event):
            event.reject(f"rankprof: no job can be profiled until the site mends its hook: {fault}")


main()
