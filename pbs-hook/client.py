"""Runs PBS's own commands, for rankprof-pbs."""
import os
import re
import subprocess


class Failure(Exception):
    pass


def pbs_setting(name: str) -> str:
    path = os.environ.get("PBS_CONF_FILE", "/etc/pbs.conf")
    try:
        with open(path, encoding="utf-8") as file:
            settings = dict(re.findall(r"^(\w+)=(.*?)\s*$", file.read(), re.MULTILINE))
    except OSError as error:
        raise Failure(f"cannot read {path}: {error.strerror}; is PBS installed here?")
    return os.environ.get(name) or str(settings.get(name, ""))


def mom_home() -> str:
    return pbs_setting("PBS_MOM_HOME") or pbs_setting("PBS_HOME")


def pbs_program(name: str) -> str:
    return os.path.join(pbs_setting("PBS_EXEC"), "bin", name)


def ask(name: str, *arguments: str) -> str:
    done = subprocess.run([pbs_program(name), *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
    # qmgr lists no hooks, and succeeds, for one who may not see them.
    if done.returncode or "is unauthorized" in done.stderr:
        raise Failure(" ".join(done.stderr.split()) or f"{name} ended with status {done.returncode}")
    return done.stdout
