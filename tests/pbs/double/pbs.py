"""A double of OpenPBS 23.06's `pbs` module, as awkward as the real one wherever that was observed."""
import re

QUEUEJOB, MODIFYJOB, EXECJOB_BEGIN, EXECJOB_EPILOGUE, EXECJOB_END = 0x1, 0x2, 0x40, 0x100, 0x200
QTYPE_EXECUTION, QTYPE_ROUTE = 1, 2
ND_DEFAULT_SHARED, ND_IGNORE_EXCL, ND_FORCE_EXCL, ND_FORCE_EXCLHOST = 1, 2, 4, 6
LOG_WARNING = 4

NUMBERS = {"ncpus", "mpiprocs", "ngpus"}
OLD_STYLE = {"nodes", "mem", "host"} | NUMBERS
BUILT_IN = {"select", "place", "walltime", "cput"} | OLD_STYLE - {"ngpus"}

# The state of the site, which tests set.
defined = set()
pbs_conf = {}
messages = []
site = {}


class BadAttributeValueError(Exception):
    pass


class EventIncompatibleError(AttributeError):
    pass


class Generic:
    """Not a string: it equals none, and has no `in` or split."""

    def __init__(self, value):
        self._value = str(value)

    def __str__(self):
        return self._value


class select(Generic):
    pass


class place(Generic):
    def __init__(self, value):
        super().__init__(value)
        kinds = ["free|pack|scatter|vscatter", "excl|exclhost|shared", r"group=\w+"]
        parts = str(value).split(":")
        counts = [sum(bool(re.fullmatch(kind, part)) for part in parts) for kind in kinds]
        if max(counts) > 1 or sum(counts) != len(parts):
            raise BadAttributeValueError(f"input value {value} not of the right format for 'place'")


class Resources:
    """No get; unset is None, undefined raises. An old job's keys() are empty until it is printed.

    Assigning None to a number makes it 0; only delattr takes it out of the request.
    """
    TYPES = {"place": place, "select": select}

    def __init__(self, values=None, lazy=False):
        self._values = {name: self.TYPES[name](value) if name in self.TYPES and value else value
                        for name, value in (values or {}).items()}
        self._lazy = lazy

    def __getitem__(self, name):
        if name not in BUILT_IN | defined:
            raise AttributeError(f"'pbs_resource' object has no attribute '{name}'")
        return self._values.get(name)

    def __setitem__(self, name, value):
        self[name]
        if value is not None and not isinstance(value, self.TYPES.get(name, (str, int, float))):
            raise TypeError(f"resource {name} cannot take {type(value)}")
        self._values[name] = 0 if value is None and name in NUMBERS else value

    def __delattr__(self, name):
        self._values[name] = None

    def __contains__(self, name):
        return name in BUILT_IN | defined

    def keys(self):
        return [] if self._lazy else list(self._values)

    def plain(self):
        return {name: str(value) for name, value in self._values.items() if value is not None}

    def __str__(self):
        return ",".join(f"{name}={value}" for name, value in self.plain().items())


class Variables(dict):
    """Values are held escaped, and one that is set with a bare comma is cut there."""

    def __init__(self, values):
        super().__init__({name: re.sub(r"([\\,'\"])", r"\\\1", value) for name, value in values.items()})

    def plain(self):
        return {name: re.sub(r"\\(.)", r"\1", re.match(r"(?s)(\\.|[^,])*", value).group())
                for name, value in self.items() if value is not None}


class Job:
    ATTRIBUTES = """id queue project euser egroup User_List Job_Name Account_Name array_indices_submitted
        interactive Variable_List exec_vnode exec_host exec_host2 run_version session_id Exit_status Join_Path
        Output_Path Error_Path jobdir Checkpoint Hold_Types Keep_Files Mail_Points ctime""".split()
    OBJECTS = ("Job_Name", "project", "array_indices_submitted", "exec_vnode", "Join_Path", "Output_Path",
               "Error_Path")

    def __init__(self, resources=None, lazy=False, primary=True, files=("", ""), **attributes):
        self.__dict__.update(dict.fromkeys(self.ATTRIBUTES), id="", queue="")
        for name, value in attributes.items():
            assert name in self.ATTRIBUTES
            self.__dict__[name] = Generic(value) if name in self.OBJECTS else value
        self.Resource_List = Resources(resources, lazy)
        self.resources_used = Resources()
        self.deleted = self.requeued = self.checkpointed = False
        self._primary, self._files = primary, files

    def in_ms_mom(self):
        return "True" if self._primary else False

    def stdout_file(self):
        return self._files[0]

    def stderr_file(self):
        return self._files[1]

    def is_checkpointed(self):
        return self.checkpointed

    def delete(self):
        self.deleted = True

    def rerun(self):
        self.requeued = True


class Event:
    def __init__(self, type, job, job_o=None, requestor="pbs_mom"):
        self.type, self.job, self.requestor, self.rejection = type, job, requestor, None
        if job_o:
            self.job_o = job_o

    def __getattr__(self, name):
        raise EventIncompatibleError(f'"{name}" not found in self._param')

    def accept(self):
        raise SystemExit(0)

    def reject(self, message):
        self.rejection = message
        raise SystemExit(1)


class Queue(Generic):
    def __init__(self, name, queue_type=QTYPE_EXECUTION, defaults=None, maxima=None):
        super().__init__(name)
        self.resources_max = Resources(maxima)
        self.queue_type, self.resources_default = queue_type, Resources(defaults)


class Reservation:
    def __init__(self, resources):
        self.Resource_List = Resources(resources)


class Vnode:
    def __init__(self, sharing=ND_DEFAULT_SHARED, ncpus=8):
        self.sharing, self.resources_available = sharing, Resources({"ncpus": ncpus})


class Server:
    def __init__(self):
        self.default_queue = Generic("workq")
        self.resources_default, self.resources_max = Resources({"ncpus": 1}), Resources()
        self.queues = {"workq": Queue("workq")}
        self.vnodes, self.jobs, self.reservations = {}, {}, {}

    def queue(self, name):
        return self.queues.get(name)

    def job(self, name):
        return self.jobs.get(name)

    def resv(self, name):
        return self.reservations.get(name)

    def vnode(self, name):
        return self.vnodes.get(name, Vnode())


def event():
    return site["event"]


def server():
    return site["server"]


def get_local_nodename():
    return site["node"]


def logmsg(level, message):
    messages.append(message)


def run_hook(source, happening, node="n1"):
    """As PBS does: no __file__, and an exception rejects. Returns the reason for a rejection, or None."""
    site.update(event=happening, node=node)
    try:
        exec(compile(source, "<embedded code object>", "exec"), {"__name__": "builtins"})
    except SystemExit:
        pass
    except Exception as exception:
        return f"hook encountered an exception: {exception!r}"
    given = set(happening.job.Resource_List.plain())
    if happening.type == QUEUEJOB and not happening.rejection:
        if given & OLD_STYLE and given & {"select", "place"}:
            return '"-lresource=" cannot be used with "select" or "place"'
        if "place" in given and "select" not in given:
            return 'Cannot have "place" without "select"'
    return happening.rejection
