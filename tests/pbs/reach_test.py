"""`rankprof reduce`, `report`, `pause` and `resume` on a login host."""
import os
import pathlib
import pwd
import shutil
import subprocess
import sys

import mom_test
from site_double import Site


class LoginHost(mom_test.TwoMoms):
    settings = ""

    def start(self, profile=mom_test.ASKED["profile"], **attributes):
        job = self.job({**mom_test.ASKED, "profile": profile}, **attributes)
        subprocess.run(["/bin/sh", "-c", mom_test.WORK], env=self.begin(job), check=True)
        return job

    def as_user(self, *arguments):
        """rankprof-pbs submits no job of root's, and the doubles run none as anyone else."""
        Site(self.folder)
        if self.settings:
            (self.folder / "pbs.conf").write_text(self.settings)
        (self.folder / "sitecustomize.py").write_text("import os\nos.geteuid = lambda: 1\n")
        environment = {"PATH": os.environ["PATH"], "PBS_CONF_FILE": str(self.folder / "pbs.conf"),
                       "RANKPROF_CONFIG": str(self.config), "PYTHONPATH": str(self.folder)}
        return subprocess.run(["rankprof", *arguments], env=environment, cwd=self.work, capture_output=True,
                              text=True)

    def test_reduce_runs_a_job_on_the_hosts_that_are_up(self):
        self.start()
        done = self.as_user("reduce", self.number, "--nodes=n[1-2]")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("-l select=1:ncpus=1:host=n1\n", (self.folder / "qsub").read_text())
        self.assertTrue((self.work / f"rankprof-{self.number}/report.txt").exists())

    def test_reduce_charges_the_jobs_account_in_a_queue_that_takes_it(self):
        self.start(queue="routed", project="climate")
        self.assertEqual(self.as_user("reduce", self.number).returncode, 0)
        self.assertIn("-P climate\n", (self.folder / "qsub").read_text())
        self.assertTrue((self.work / f"rankprof-{self.number}/report.txt").exists())

    def test_a_running_job_is_not_reduced_and_one_that_is_not_profiled_is_not_touched(self):
        job = self.start()
        (self.folder / "qstat").write_text(f"Job Id: {job.id}\n    job_state = R\n")
        self.assertIn("still running", self.as_user("reduce", self.number).stderr)
        (self.folder / "qstat").write_text("Job Id: 7.server\n    job_state = R\n")
        self.assertEqual(self.as_user("report", "7").stderr, "rankprof: job 7 is not being profiled\n")
        self.assertFalse((self.folder / "qsub").exists())

    def test_a_running_element_is_found_where_its_out_leads(self):
        profile = "rate=1000,out=all"
        self.run_alone({**mom_test.ASKED, "profile": profile}, "true", id=f"{self.number}0[1].server")
        label = f"{self.number}[1]"
        (self.folder / "qstat").write_text(
            f"Job Id: {label}.server\n    job_state = R\n    Resource_List.profile = {profile}\n"
            "    Variable_List = PBS_O_WORKDIR=" + str(self.work).replace(",", "\\,") + "\n")
        self.assertIn("its results were not found", self.as_user("report", label).stderr)
        self.start(profile, id=label + ".server")
        self.assertEqual(self.as_user("job", "publish", label + ".server").returncode, 0)
        done = self.as_user("report", label)
        self.assertIn(f"job {label} (sim)", done.stdout)
        self.assertIn("cannot start a task in an array's element", done.stderr)

    def allow_tasks(self, job):
        """Makes a PBS_EXEC whose library starts a task at once, and whose pbs_tmrsh runs it on n1."""
        double, programs = pathlib.Path(__file__).parent / "double", self.folder / "exec/bin"
        shutil.copytree(double / "bin", programs)
        (programs / "pbs_python").symlink_to(sys.executable)
        (programs / "pbs_tmrsh").write_text('#!/bin/sh\nshift; exec "$@"\n')
        (programs / "pbs_tmrsh").chmod(0o755)
        (self.folder / "exec/lib").mkdir()
        subprocess.run(["cc", "-shared", "-fPIC", f'-DPYTHON="{sys.executable}"', double / "libpbs.c",
                        "-o", self.folder / "exec/lib/libpbs.so"], check=True)
        (self.folder / "aux").mkdir()
        (self.folder / "aux" / job.id).write_text("n1\n")
        self.settings = f"PBS_EXEC={self.folder}/exec\nPBS_HOME={self.folder}\n"

    def list_job(self, job, state="R", owner=None, profile="paused"):
        (self.folder / "qstat").write_text(
            f"Job Id: {job}\n    job_state = {state}\n    Variable_List = PBS_O_WORKDIR=/\n"
            f"    Job_Owner = {owner or pwd.getpwuid(1).pw_name}@login\n"
            + f"    Resource_List.profile = {profile}\n" * bool(profile))

    def test_resume_and_pause_reach_a_running_rank(self):
        job = self.job({**mom_test.ASKED, "profile": "paused"}, exec_host2="n1/0*2",
                       exec_vnode="(n1:ncpus=2)")
        script = f"for part in 1 2 3; do {mom_test.WORK}; echo; read line; done"
        self.allow_tasks(job)
        self.list_job(job.id)
        with subprocess.Popen(["/bin/sh", "-c", script], env=self.begin(job), stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, bufsize=0) as rank:
            for verb in "resume", "pause":
                rank.stdout.readline()
                done = self.as_user(verb, self.number)
                self.assertEqual(done.returncode, 0, done.stderr)
                rank.stdin.write(b"\n")
            rank.communicate(b"\n")
        self.end(job)
        results = self.work / f"rankprof-{self.number}"
        row, = self.listing("report", results, "--view=ranks")
        self.assertAlmostEqual(float(row["paused_cpu_time"]) / float(row["cpu_time"]), 2, delta=1.3)
        report = (results / "report.txt").read_text()
        self.assertIn("paused by the profile and 'rankprof pause'", report)
        summary, = self.listing("report", results)
        paid = 2 * float(summary["measured_time"])
        self.assertAlmostEqual(float(summary["efficiency"]), float(summary["cpu_time"]) / paid, places=3)

    def test_a_job_that_cannot_be_steered_is_told_why(self):
        for label, listing, words in [
                ("7", {"job": "8.server"}, "there is no job 7"),
                ("7", {"job": "7.server", "state": "Q"}, "has not started yet"),
                ("7", {"job": "7.server", "state": "F"}, "job 7 has ended"),
                ("7", {"job": "7.server", "profile": ""}, "it is not being profiled"),
                ("7", {"job": "7.server", "owner": "someone-else"}, "only its owner or root"),
                ("7[1]", {"job": "7[1].server"}, 'have its script run: rankprof job pause "$PBS_JOBID"')]:
            self.list_job(**listing)
            done = self.as_user("pause", label)
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)

    def test_the_spawned_task_itself_starts_none_on_a_sister(self):
        (self.folder / "pbs_python").symlink_to(sys.executable)
        (self.folder / "nodes").write_text("n1\nn1\nn2\nn2\n")
        tmrsh = self.folder / "pbs_tmrsh"
        tmrsh.write_text(f'#!/bin/sh\necho "${{TASK-spawned}} $1" >>{self.folder}/tasks\n'
                         'shift; TASK=ordinary exec "$@"\n')
        tmrsh.chmod(0o755)
        rankprof = shutil.which("rankprof")
        script = pathlib.Path(rankprof).parents[1] / "share/rankprof/pbs/spawned.py"
        done = subprocess.run([sys.executable, script, "enter", self.folder, self.folder / "nodes", rankprof,
                               "no-such-command"], capture_output=True)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (1, b"", b""))
        self.assertEqual(sorted((self.folder / "tasks").read_text().splitlines()),
                         ["ordinary n1", "ordinary n2", "spawned n1"])
