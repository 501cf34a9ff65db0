"""`rankprof reduce` and `report` on a login host. Starting a task in a job takes a real PBS."""
import os
import pathlib
import shutil
import subprocess
import sys

import mom_test
from site_double import Site


class LoginHost(mom_test.TwoMoms):
    def start(self, profile=mom_test.ASKED["profile"], **attributes):
        job = self.job({**mom_test.ASKED, "profile": profile}, **attributes)
        subprocess.run(["/bin/sh", "-c", mom_test.WORK], env=self.begin(job), check=True)
        return job

    def as_user(self, *arguments):
        """rankprof-pbs submits no job of root's, and the doubles run none as anyone else."""
        Site(self.folder)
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
