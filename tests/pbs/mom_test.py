import csv
import os
import pty
import shlex
import subprocess
import unittest

import pbs
from site_double import GROUP, USER, HookTest

WORK = 'i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done'
SHELL = os.path.basename(os.path.realpath("/bin/sh"))
ASKED = {"profile": "hotspots,rate=1000", "place": "scatter:exclhost"}


class TwoMoms(HookTest):
    """Two moms with a spool each, which the policy file names in turn."""

    def setUp(self):
        super().setUp()
        self.policy = ""
        self.work = self.folder / "a 'work', folder"
        self.work.mkdir()
        (self.folder / "mom_priv").mkdir()
        self.out, self.err = self.folder / "OU", self.folder / "ER"
        self.out.touch()
        self.err.touch()
        self.number = str(os.getpid())

    def job(self, resources, variables=None, primary=True, **attributes):
        return pbs.Job(resources, primary=primary, files=(str(self.out), str(self.err)), **{
            "id": self.number + ".server", "euser": USER, "egroup": GROUP, "Job_Name": "sim",
            "queue": pbs.Queue("workq"), "project": "_pbs_project_default", "run_version": 1,
            "Join_Path": "n", "Exit_status": 0,
            "exec_host2": "n1.example:15002/0*2+n2.example:15002/0*2", "jobdir": str(self.work),
            "exec_vnode": "(n1:ncpus=2:mem=1024kb)+(n2:ncpus=2:mem=1024kb)", "session_id": 77,
            "Error_Path": f"login:{self.work}/sim.e",
            "Variable_List": pbs.Variables({"PBS_O_WORKDIR": str(self.work), **(variables or {})}),
            **attributes})

    def fire(self, kind, job):
        node = "n1" if job.in_ms_mom() else "n2"
        self.config.write_text(f'spool = "{self.folder}/spool-{node}"\n{self.policy}')
        return pbs.run_hook(self.hooks["rankprof_mom"], pbs.Event(kind, job), node)

    def begin(self, job):
        self.assertIsNone(self.fire(pbs.EXECJOB_BEGIN, job))
        self.addCleanup(self.fire, pbs.EXECJOB_END, job)
        return job.Variable_List.plain()

    def end(self, job):
        self.assertIsNone(self.fire(pbs.EXECJOB_EPILOGUE, job))

    def run_alone(self, resources, command=WORK, **attributes):
        job = self.job(resources, exec_host2="n1/0*2", exec_vnode="(n1:ncpus=2)", **attributes)
        subprocess.run(["/bin/sh", "-c", command], env=self.begin(job), check=True)
        self.end(job)
        return job

    def listing(self, *arguments):
        done = subprocess.run(["rankprof", *arguments, "--format=csv"], capture_output=True, text=True,
                              check=True, env={**os.environ, "RANKPROF_CONFIG": str(self.config)})
        return list(csv.DictReader(done.stdout.splitlines()))


class Moms(TwoMoms):
    def test_the_memory_probe_comes_before_the_users_allocator(self):
        job = self.job({**ASKED, "profile": "memory"}, {"LD_PRELOAD": "libm.so.6"})
        preload = self.begin(job)["LD_PRELOAD"]
        self.end(job)
        self.assertRegex(preload, r"^[^:]*/librankprof-memory[^:]*:libm\.so\.6:[^:]*/librankprof[^:]*$")

    def test_a_job_on_two_nodes(self):
        primary = self.job(ASKED, {"LD_PRELOAD": "libm.so.6", "MINE": "a,b\\c"}, Exit_status=-29)
        environment = self.begin(primary)
        self.assertRegex(environment["LD_PRELOAD"], r"^libm\.so\.6:[^:]*/librankprof[^:]*$")
        self.assertEqual(environment["MINE"], "a,b\\c")
        subprocess.run(["/bin/sh", "-c", WORK], env=environment, check=True)
        # The two moms share this machine's /run, where each would note the job for itself.
        link = f"/run/rankprof/{primary.id}"
        if os.path.lexists(link):
            os.unlink(link)
        sister = self.job(ASKED, environment, primary=False)
        environment = self.begin(sister)
        self.assertEqual(environment["LD_PRELOAD"].count("librankprof"), 1)
        subprocess.run(["/bin/sh", "-c", WORK], env=environment, check=True)
        self.end(sister)
        results = self.work / f"rankprof-{self.number}"
        self.assertFalse((results / "profile.h5").exists())
        self.assertEqual(sister.resources_used.plain(), {})
        self.end(primary)

        self.assertEqual(sorted(os.listdir(results)), ["profile.h5", "report.html", "report.txt"])
        self.assertEqual([row["rank"] for row in self.listing("report", results, "--view=ranks")], ["0", "1"])
        self.assertRegex(self.err.read_text(), "(?s)^rankprof: a profiled job gets whole nodes.*time limit")
        self.assertEqual(self.out.read_text(), "")
        self.assertEqual(primary.resources_used["rankprof_program"], SHELL)
        self.assertIsInstance(primary.resources_used["rankprof_efficiency"], float)
        self.assertEqual(pbs.messages, [])

    def test_the_counters_plan_reaches_the_job_whole(self):
        self.run_alone({**ASKED, "profile": "counters=[software,PAPI_NONE,PAPI_OTHER]"})
        results = self.work / f"rankprof-{self.number}"
        counts = {row["name"]: row["value"] for row in self.listing("report", results, "--view=counters")}
        self.assertGreater(int(counts["page_faults"]), 0)
        self.assertRegex((results / "report.txt").read_text(), r"PAPI_NONE,\s+PAPI_OTHER")

    @unittest.skipUnless(os.geteuid() == 0, "only root's jobs are noted in /run")
    def test_a_job_whose_end_was_missed_is_ended_with_a_later_one(self):
        missed = self.job(ASKED, exec_host2="n1/0*2", exec_vnode="(n1:ncpus=2)")
        subprocess.run(["/bin/sh", "-c", WORK], env=self.begin(missed), check=True)
        later = self.job({}, id=self.number + "0.server")
        report = self.work / f"rankprof-{self.number}/report.txt"
        jobs = self.folder / "mom_priv/jobs"
        jobs.mkdir()
        # Every job that this machine really runs must count as the mom's.
        for name in [*os.listdir("/run/rankprof"), later.id]:
            (jobs / f"{name}.JB").touch()
        self.fire(pbs.EXECJOB_END, later)
        self.assertFalse(report.exists())
        (jobs / f"{missed.id}.JB").unlink()
        self.fire(pbs.EXECJOB_END, later)
        self.assertTrue(report.exists())

    def test_pbss_own_statuses_are_not_taken_for_the_scripts(self):
        for status, ending in ((-4, "node failure"), (-19, "ended by PBS with its status -19")):
            self.run_alone(ASKED, "true", id=f"{self.number}{-status}.server", Exit_status=status)
            self.assertIn(f", {ending}\n", self.err.read_text())

    def test_an_arrays_element_with_joined_output(self):
        self.run_alone({**ASKED, "profile": "rank=0,2"}, id=f"{self.number}[3].server", Join_Path="oe")
        self.assertTrue((self.work / f"rankprof-{self.number}/3/profile.h5").exists())
        self.assertIn("whole nodes", self.out.read_text())
        self.assertEqual(self.err.read_text(), "")

    def test_arrays_that_name_one_folder_do_not_mix_even_with_one_id(self):
        first, second = self.number, self.number + "0"
        for number, submitted, index in ((first, 100, 1), (second, 100, 1), (first, 200, 2), (first, 100, 3)):
            self.server.jobs[f"{number}[].server"] = pbs.Job(ctime=submitted, array_indices_submitted="1-3")
            self.run_alone({**ASKED, "profile": "out=all"}, "true", id=f"{number}[{index}].server")
        found = {str(path.parent.relative_to(self.work)) for path in self.work.rglob("profile.h5")}
        self.assertEqual(found, {"all/1", "all/3", f"all/rankprof-{second}/1", f"all/rankprof-{first}/2"})

    def test_an_interactive_job_is_greeted_once_on_its_terminal(self):
        job = self.job({**ASKED, "profile": "out=mine"}, exec_host2="n1/0*2", exec_vnode="(n1:ncpus=2)",
                       interactive=1)
        environment = self.begin(job)
        unseen = subprocess.run(["/bin/true"], env=environment, capture_output=True)
        screen, terminal = pty.openpty()
        with open(screen, "rb", buffering=0) as screen, open(terminal, "wb") as terminal:
            subprocess.run(["/bin/sh", "-c", "/bin/true; echo end >&2"], env=environment, stderr=terminal)
            shown = b""
            while not shown.endswith(b"end\r\n"):
                shown += screen.read(4096)
        self.end(job)
        notice, advice, rest = shown.decode().splitlines()
        self.assertRegex(notice, "^rankprof: a profiled job gets whole nodes")
        self.assertEqual(shlex.split(advice.partition("host: ")[2]) + [rest],
                         ["rankprof", "report", str(self.work / "mine"), "end"])
        self.assertEqual((unseen.stderr, self.err.read_text()), (b"", ""))
        self.assertTrue((self.work / "mine/report.txt").exists())

    def test_the_default_leaves_a_record_and_nothing_else(self):
        self.policy = f'archive = "{self.folder}/archive" default = "rate=1000"'
        self.run_alone({"place": "pack"}, project="climate")
        self.assertEqual((os.listdir(self.work), self.out.read_text(), self.err.read_text()), ([], "", ""))
        [row] = self.listing("jobs")
        self.assertEqual((row["job"], row["account"], row["profiled"]), (self.number, "climate", "default"))
        self.assertEqual(len(self.listing("report", self.number, "--view=ranks")), 1)

    def test_a_node_that_can_be_shared_is_refused(self):
        cases = [({"place": "scatter"}, "n1", pbs.ND_DEFAULT_SHARED, "place is not exclhost"),
                 ({}, "n1", pbs.ND_IGNORE_EXCL, "ignore_excl"),
                 ({"place": "excl"}, "n1[0]", pbs.ND_DEFAULT_SHARED, "holds vnodes and not the host")]
        for change, vnode, sharing, reason in cases:
            self.server.vnodes[vnode] = pbs.Vnode(sharing)
            job = self.job({**ASKED, **change}, exec_vnode=f"({vnode}:ncpus=2)+(n2:ncpus=2)")
            self.assertIn(reason, self.fire(pbs.EXECJOB_BEGIN, job))
            self.assertTrue(job.deleted)
            self.assertIn(reason, (self.work / "sim.e").read_text())

    def test_a_nested_job_inherits_nothing(self):
        own = {"LD_PRELOAD": "libm.so.6", "RANKPROF_PROFILE": "summary", "PBS_O_WORKDIR": str(self.work)}
        inherited = self.begin(self.job(ASKED, own))
        self.assertEqual(self.begin(self.job({}, inherited, id=self.number + "0.server")), own)

    def test_turning_off_acts_on_a_queued_job(self):
        self.policy = "enabled = false"
        job = self.run_alone(ASKED, 'test -z "$LD_PRELOAD"')
        self.assertIn("turned off", self.err.read_text())
        self.assertEqual((os.listdir(self.work), job.resources_used.plain()), ([], {}))

    def test_no_fault_touches_a_job(self):
        def break_policy():
            self.policy = "nonsense"

        for cause in (lambda: None, break_policy, self.break_rankprof, pbs.defined.clear):
            cause()
            job = self.run_alone({}, "true")
            self.assertEqual(list(job.Variable_List), ["PBS_O_WORKDIR"])
            self.assertEqual((job.deleted, self.err.read_text(), os.listdir(self.work)), (False, "", []))
        self.assertTrue(pbs.messages)

    def write_site_epilogue(self, body, mode=0o700):
        script = self.folder / "mom_priv/epilogue"
        script.write_text("#!/bin/sh\n" + body)
        script.chmod(mode)

    def test_the_sites_epilogue_keeps_running(self):
        (self.folder / "pbs_environment").write_text("SITE=here\n")
        self.write_site_epilogue('printf "%s|" "$@" "$SITE" "$PBS_JOBDIR" "$PWD"; echo oops >&2; exit 2')
        self.break_rankprof()
        job = self.job({"ncpus": 2}, Exit_status=3)
        job.checkpointed = True
        self.end(self.job({}, primary=False))
        self.end(job)
        self.assertEqual(self.out.read_text(),
                         f"{job.id}|{USER}|{GROUP}|sim|77|ncpus=2||workq|null|3|here|"
                         f"{self.work}|{self.work}|")
        self.assertEqual((self.err.read_text(), job.requeued), ("oops\n", True))

    def test_the_sites_epilogue_is_held_to_the_moms_rules(self):
        self.write_site_epilogue("echo ran; sleep 600", 0o770)
        self.end(self.job({}))
        self.assertEqual(self.out.read_text(), "")
        self.write_site_epilogue("exec sleep 600")
        (self.folder / "mom_priv/config").write_text("$prologalarm 1\n")
        self.end(self.job({}))
        self.assertIn("ran out of time", pbs.messages[-1])
