import ast
import os
import tempfile
import unittest

from site_double import Site, installed_state


class Install(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.site = Site(folder.name)

    def succeed(self, *arguments):
        done = self.site.administer(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_installing_again_changes_nothing(self):
        self.site.save(installed_state())
        self.assertIn("/THE/POLICY", self.succeed("install"))
        self.assertEqual(self.site.state(), installed_state())

    def test_a_dry_run_changes_nothing(self):
        self.assertIn("create resource profile type=string,flag=m\n", self.succeed("install", "--dry-run"))
        self.assertFalse(any(self.site.state().values()))

    def test_the_hooks_suit_old_pythons(self):
        for source in installed_state()["source"].values():
            self.assertTrue(ast.parse(source, feature_version=(3, 6)).body)

    def test_what_is_the_sites_stays_the_sites(self):
        before = {"hook": {"cgroups": {"enabled": "true", "event": "execjob_begin,execjob_epilogue"}},
                  "resource": {"rate": {"type": "long"}}, "source": {}, "busy": []}
        self.site.save(before)
        self.assertIn("resource named rate", self.succeed("install"))
        self.assertIn("'site_epilogue': False", self.site.state()["source"]["rankprof_mom"])
        self.succeed("uninstall")
        self.succeed("uninstall")
        self.assertEqual(self.site.state(), before)

        before["resource"]["profile"] = {"type": "boolean"}
        self.site.save(before)
        self.assertIn("named profile already", self.site.administer("install").stderr)
        self.succeed("uninstall")
        self.assertEqual(self.site.state(), before)

    def test_one_who_may_not_see_the_hooks_is_not_told_that_they_are_gone(self):
        self.site.save({**installed_state(), "unauthorized": True})
        for arguments in (["uninstall"], ["install", "--dry-run"]):
            done = self.site.administer(*arguments)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn("unauthorized", done.stderr)

    def test_uninstalling_waits_for_queued_jobs(self):
        self.site.save({**installed_state(), "busy": ["profile"]})
        self.assertIn("still hold profile", self.succeed("uninstall"))
        state = self.site.state()
        self.assertEqual([hook["enabled"] for hook in state["hook"].values()], ["false"])
        self.site.save({**state, "busy": []})
        self.succeed("uninstall")
        self.assertEqual((self.site.state()["hook"], list(self.site.state()["resource"])), ({}, ["ngpus"]))

    @unittest.skipUnless(os.geteuid() == 0, "only root is shown the hooks")
    def test_checking_finds_what_is_amiss(self):
        self.assertIn("missing or disabled", self.site.administer("check").stderr)
        self.site.save(installed_state())
        self.assertIn("enabled and current", self.succeed("check"))
        state = self.site.state()
        state["source"]["rankprof_mom"] += "# older"
        self.site.save(state)
        self.assertIn("another release", self.site.administer("check").stderr)
