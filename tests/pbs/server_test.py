import pbs
from site_double import USER, HookTest

OURS = "rankprof_unreserved"


class Server(HookTest):
    def submit(self, resources, requestor=USER, **attributes):
        job = pbs.Job(resources, **{"Variable_List": pbs.Variables({"A": "1"}), **attributes})
        return self.outcome(pbs.Event(pbs.QUEUEJOB, job, requestor=requestor))

    def alter(self, old, changes, **attributes):
        before = pbs.Job(old, lazy=True, id="1.n1", euser=USER, queue=pbs.Queue("workq"))
        job = pbs.Job(changes, id="1.n1", **attributes)
        after = self.outcome(pbs.Event(pbs.MODIFYJOB, job, before, USER))
        if isinstance(after, str):
            return after
        changed = pbs.event().job.Resource_List.keys()
        return {name: value for name, value in {**old, **after}.items()
                if value and (name in after or name not in changed)}

    def outcome(self, event):
        """The reason for a rejection, or else the resources."""
        return pbs.run_hook(self.hooks["rankprof_server"], event) or event.job.Resource_List.plain()

    def test_whole_nodes(self):
        cases = [
            ({"select": "2:ncpus=1"}, {"select": "2:ncpus=1", "place": "exclhost"}),
            ({"select": "2", "place": "scatter:shared:group=rack"},
             {"select": "2", "place": "scatter:group=rack:exclhost"}),
            ({"select": "2", "place": "excl"}, {"select": "2", "place": "exclhost"}),
            ({"walltime": "60"}, {"walltime": "60", "select": "1:ncpus=1", "place": "pack:exclhost"}),
            ({"ncpus": 48, "mem": "128gb", "mpiprocs": 24, "host": "n2"},
             {"select": "1:ncpus=48:mem=128gb:mpiprocs=24:host=n2", "place": "pack:exclhost"}),
            ({"nodes": "2:ppn=4#shared"}, {"nodes": "2:ppn=4#excl"}),
        ]
        for given, expected in cases:
            with self.subTest(given):
                job = self.submit({**given, "profile": "HotSpots"})
                del job[OURS]
                self.assertEqual(job, {**expected, "profile": "hotspots"})

    def test_the_sites_defaults_are_kept(self):
        self.server.queues["workq"] = pbs.Queue("workq", defaults={"place": "scatter", "select": "2:ncpus=4"})
        job = self.submit({"profile": "summary"})
        self.assertEqual((job["select"], job["place"]), ("2:ncpus=4", "scatter:exclhost"))
        self.server.queues["workq"] = pbs.Queue("workq", defaults={"ncpus": 4},
                                                maxima={"ncpus": 8, "mem": "2gb"})
        self.assertEqual(self.submit({"profile": "summary"})["select"], "1:ncpus=4:mem=2gb")

    def test_the_sites_own_resources_go_into_the_chunk(self):
        pbs.defined.add("ngpus")
        self.assertEqual(self.submit({"profile": "summary", "ngpus": 2})["select"], "1:ncpus=1:ngpus=2")

    def test_commas_are_joined_again(self):
        job = self.submit({"profile": "summary:out=a b", "rank": "3", "quiet": "", "select": "1"})
        self.assertEqual(job["profile"], "summary,rank=3,quiet,out=a b")
        self.assertEqual(set(job), {"profile", "select", "place", OURS})
        self.assertIn("'node' is an item of a profile", self.submit({"node": "2"}))

    def test_refusals(self):
        self.config.write_text(f'rule a {{ queues={{workq}} projects={{x}} users={{"{USER}"}} allow=no }}')
        self.assertIn("did you mean 'hotspots'", self.submit({"profile": "hotspot"}))
        self.assertIn("has 33", self.submit({"profile": "summary"}, array_indices_submitted="0-64:2"))
        self.assertIn("profile", self.submit({"profile": "summary"}, array_indices_submitted="1-64:2%4"))
        self.assertIn("rule 'a'", self.submit({"profile": "summary"}, project="x"))
        self.assertIn("rule 'a'", self.submit({"profile": "summary"}, Account_Name="x"))
        self.assertIn("rule 'a'", self.alter(self.submit({"profile": "summary"}), {}, project="x"))

    def test_a_job_is_not_run_with_its_variables_lost(self):
        qsub = {"Checkpoint": "u", "Hold_Types": "n", "Join_Path": "n", "Keep_Files": "n", "Mail_Points": "a"}
        self.assertIn("not UTF-8", self.submit({}, Variable_List=None, **qsub))
        self.assertEqual(self.submit({}, **qsub), {})
        self.assertEqual(self.submit({}, Variable_List=None), {})

    def test_what_the_server_cannot_know_is_left_to_the_node(self):
        self.config.write_text(f'allow = no rule a {{ queues = {{far}} users = {{"{USER}"}} allow = yes }}')
        self.server.queues["route"] = pbs.Queue("route", pbs.QTYPE_ROUTE)
        self.assertIn("does not allow", self.submit({"profile": "summary"}))
        job = self.submit({"profile": "summary"}, requestor="no-such-user", queue=self.server.queues["route"])
        self.assertEqual(job["place"], "pack:exclhost")

    def test_a_reservation_must_hold_whole_nodes(self):
        queue = self.server.queues["R7"] = pbs.Queue("R7")
        cases = [("free", {}, False), ("excl", {}, False), ("scatter:exclhost", {}, True),
                 ("free", {"nodes": "1"}, False), ("excl", {"nodes": "1"}, True)]
        for place, request, taken in cases:
            with self.subTest(place=place, request=request):
                self.server.reservations["R7"] = pbs.Reservation({"place": place})
                outcome = self.submit({**request, "profile": "hotspots"}, queue=queue)
                self.assertIn(OURS if taken else "pbs_rsub -l place=exclhost", outcome)
                self.assertEqual(self.submit(request, queue=queue), request)

    def test_shared_and_turned_off_reserve_nothing(self):
        self.config.write_text("whole_nodes = false")
        self.assertEqual(self.submit({"profile": "shared"}), {"profile": "hotspots,shared"})
        self.config.write_text("enabled = false")
        self.assertEqual(self.submit({"profile": "hotspots", "ncpus": 2}), {"profile": "off", "ncpus": "2"})

    def test_qalter_cannot_undo_it(self):
        placed = self.submit({"profile": "hotspots", "select": "2", "place": "scatter"})
        self.assertEqual(self.alter(placed, {"place": "pack:shared"})["place"], "pack:exclhost")
        self.assertEqual(self.alter(placed, {"place": ""})["place"], "exclhost")
        self.assertEqual(self.alter(placed, {"select": "3"}), {**placed, "select": "3"})
        old_style = self.submit({"profile": "hotspots", "nodes": "1"})
        self.assertEqual(self.alter(old_style, {"nodes": "2"})["nodes"], "2#excl")
        self.assertIn("did you mean", self.alter(placed, {"profile": "sumary"}))

    def test_qalter_adds_and_takes_away(self):
        for plain in ({"select": "2", "place": "scatter:shared"}, {"nodes": "2"}):
            profiled = self.alter(plain, {"profile": "hotspots"})
            self.assertIn("excl", profiled.get("nodes") or profiled["place"])
            profiled = self.alter(profiled, {"profile": "summary"})
            self.assertEqual(self.alter(profiled, {"profile": ""}), plain)
            self.assertEqual(self.alter(profiled, {"profile": "off"}), {**plain, "profile": "off"})

    def test_no_fault_touches_a_job_that_does_not_ask(self):
        plain = {"select": "1", "place": "shared"}
        faults = [(lambda: self.config.write_text("\nnonsense"), "rankprof.conf:2"),
                  (self.break_rankprof, "mends its hook"),
                  (lambda: pbs.defined.discard("rank"), "mends its hook")]
        for cause, reason in faults:
            cause()
            self.assertIn(reason, self.submit({"profile": "hotspots"}))
            for unprofiled in (plain, {**plain, "profile": "off"}):
                self.assertEqual(self.submit(unprofiled), unprofiled)
                self.assertEqual(self.alter(unprofiled, {"place": "pack"}), {**unprofiled, "place": "pack"})
        pbs.defined.clear()
        self.assertEqual(self.submit(plain), plain)
