"""A PBS site made of the doubles, with the real installer, hooks and rankprof."""
import functools
import grp
import json
import os
import pathlib
import pwd
import shutil
import subprocess
import tempfile
import unittest

import pbs

USER = pwd.getpwuid(os.geteuid()).pw_name
GROUP = grp.getgrgid(os.getegid()).gr_name


class Site:
    def __init__(self, folder):
        self.folder = pathlib.Path(folder)
        self.config = self.folder / "rankprof.conf"
        (self.folder / "pbs.conf").write_text(
            f"PBS_EXEC={os.path.dirname(pbs.__file__)}\nPBS_HOME={folder}\nPBS_START_SERVER=1\n")
        self.save({"hook": {}, "resource": {}, "source": {}, "busy": []})

    def state(self):
        return json.loads((self.folder / "state.json").read_text())

    def save(self, state):
        (self.folder / "state.json").write_text(json.dumps(state))

    def administer(self, *arguments):
        return subprocess.run(["rankprof-pbs", *arguments], capture_output=True, text=True,
                              env={**os.environ, "PBS_CONF_FILE": str(self.folder / "pbs.conf")})


@functools.lru_cache
def installed_state():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        site.save({**site.state(), "resource": {"ngpus": {"type": "long", "flag": "hn"}}})
        site.administer("install", "--config=/THE/POLICY").check_returncode()
        return site.state()


class HookTest(unittest.TestCase):
    def setUp(self):
        os.umask(0o022)
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="rankprof-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.config = self.folder / "rankprof.conf"
        self.hooks = {name: source.replace("/THE/POLICY", str(self.config))
                      for name, source in installed_state()["source"].items()}
        pbs.defined = set(installed_state()["resource"]) - {"ngpus"}
        pbs.site["server"] = self.server = pbs.Server()
        pbs.pbs_conf.update(PBS_HOME=str(self.folder), PBS_MOM_HOME="",
                            PBS_ENVIRONMENT=str(self.folder / "pbs_environment"))
        pbs.messages.clear()

    def break_rankprof(self):
        self.hooks = {name: source.replace(shutil.which("rankprof"), "/nonexistent/rankprof")
                      for name, source in self.hooks.items()}
