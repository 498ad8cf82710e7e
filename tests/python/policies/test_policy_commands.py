"""Every command treats a Python policy as it treats a built module."""

import csv
import json
import re
import shutil
import unittest

from policy_case import CONTENDED, EXAMPLES, PolicyCase, sets

RUN = ("run", "cluster.yaml", "--set", "batch.policy=mine.py")


class Commands(PolicyCase):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(EXAMPLES / "shares.py", self.folder / "mine.py")

    def test_options_of_each_type_arrive_in_seconds_and_bytes(self) -> None:
        self.write_policy("""
            import json

            class Base(BatchPolicy):
                needed = option.count("Help")

            class Mine(Base):
                wait = option.time("Help", 1e-05)
                room = option.size("Help", 1024)
                rate = option.bandwidth("Help", 5e8)
                tilt = option.number("Help", -2)
                note = option.text("Help", "hello")
                table = option.path("Help")
                absent = option.time("Help").optional()
                zero = option.count("Help").optional()
                unchosen = option.choice("Help", ["a", "b"]).optional()

                def __init__(self):
                    with open("seen.json", "w") as file:
                        json.dump(vars(self), file)

                def decide(self, view):
                    pass
            """)
        self.fails(2, "needs 'needed'", *RUN)
        self.paddock(*RUN, *sets("batch.needed=7", "batch.rate=8Gb/s", "batch.table=t.csv",
                                 "batch.zero=0"))
        self.assertEqual(json.loads(self.read("seen.json")), {
            "needed": 7, "wait": 1e-5, "room": 1024, "rate": 1e9, "tilt": -2, "note": "hello",
            "table": str(self.folder / "t.csv"), "absent": None, "zero": 0, "unchosen": None})

    def test_options_are_validated(self) -> None:
        self.fails(2, "alpha: '2' is too large", *RUN, *sets("batch.alpha=2"))
        self.fails(2, "unknown key 'alhpa'.*did you mean 'alpha'", *RUN, *sets("batch.alhpa=1"))
        self.fails(2, "'mine' is no sync policy", "run", "cluster.yaml", *sets("sync=mine.py"))

    def test_an_option_can_be_varied_and_tuned(self) -> None:
        alone = [self.json(*RUN, *sets(f"batch.alpha={alpha}"))["time_s"] for alpha in (0.05, 1)]
        self.assertNotEqual(*alone)
        self.paddock("compare", *RUN[1:], "--vary", "batch.alpha=0.05,1", "--seeds", "1", "--out",
                     "compared")
        rows = csv.DictReader(self.read("compared/results.csv").splitlines())
        self.assertEqual([round(float(row["time_s"]), 6) for row in rows],
                         [round(time_s, 6) for time_s in alone])

        self.write_policy("""
            class Mine(BatchPolicy):
                think = option.time("Help", 0)
                def decide(self, view):
                    view.host.charge(abs(self.think - 0.002))
            """)
        self.write("study.yaml", """
            scenario: cluster.yaml
            variants: {own: {batch.policy: mine.py, tune: {batch.think: [1ms, 2ms, 3ms]}}}
            """)
        tuned = self.json("sweep", "study.yaml", "--out", "study", "--allow-code")["rows"][0]
        free = self.json(*RUN, *sets("batch.think=2ms"))
        self.assertAlmostEqual(tuned["time_s"], free["time_s"], places=6)

    def test_a_platform_tunes_it_by_its_name(self) -> None:
        tuned = self.json(*RUN, *sets("platform.tuning={mine: {alpha: 0.9}}"))["time_s"]
        self.assertEqual(tuned, self.json(*RUN, *sets("batch.alpha=0.9"))["time_s"])
        self.assertNotEqual(tuned, self.json(*RUN)["time_s"])

    def test_a_file_that_names_it_runs_nothing_without_consent(self) -> None:
        self.write("mine.py", self.read("mine.py") + "open('ran', 'w').close()\n")
        self.write("named.yaml", self.read("cluster.yaml").replace(
            "batch: {global", "batch: {policy: mine.py, global"))
        self.write("study.yaml", "scenario: cluster.yaml\nvary: {batch.policy: [mine.py]}\n")
        for command in (("run", "named.yaml"),
                        ("compare", "named.yaml", "--vary", "batch.alpha=0.1,1"),
                        ("sweep", "study.yaml", "--out", "study")):
            self.fails(2, "names the module 'mine.py'.*--allow-code", *command)
        self.fails(2, "a platform can never name code", "run", "cluster.yaml", "--allow-code",
                   *sets("platform.tuning={static: {policy: mine.py}}"))
        self.assertFalse((self.folder / "ran").exists())
        self.paddock("run", "named.yaml", "--allow-code")
        self.assertTrue((self.folder / "ran").exists())

    def test_a_run_folder_records_it_and_its_imports_but_not_paddock(self) -> None:
        self.write("helper.py", "VALUE = 1\n")
        self.write("mine.py", self.read("mine.py") + "import helper\n")
        first = self.json(*RUN, "--out", "saved")
        inputs = json.loads(self.read("saved/inputs.json"))
        self.assertEqual([file["relative"] for file in inputs["named"]], ["../mine.py"])
        loaded = [file["path"] for file in inputs["loaded"]]
        self.assertIn(str(self.folder / "helper.py"), loaded)
        self.assertNotRegex(" ".join(loaded), "launch.py|serve.py")
        self.assertFalse((self.folder / "__pycache__").exists())
        self.fails(2, "--allow-code", "run", "saved")
        self.assertEqual(self.json("run", "saved", "--allow-code")["time_s"], first["time_s"])
        self.write("mine.py", self.read("mine.py") + "# edited\n")
        self.fails(2, "mine.py", "run", "saved", "--allow-code")

    def test_a_sweep_notices_an_edit_of_it_or_of_what_it_imports(self) -> None:
        self.write("helper.py", "VALUE = 1\n")
        self.write("mine.py", self.read("mine.py") + "import helper\n")
        self.write("study.yaml", "scenario: cluster.yaml\nset: {batch.policy: mine.py}\n")
        for edited in ("mine.py", "helper.py"):
            sweep = ("sweep", "study.yaml", "--out", f"study-{edited}", "--allow-code")
            self.assertRegex(self.paddock(*sweep).stderr, "1 new runs")
            self.assertRegex(self.paddock(*sweep).stderr, "0 new runs")
            self.write(edited, self.read(edited) + "# edited\n")
            self.fails(2, f"{edited} has changed", *sweep)

    def test_slurm_tasks_run_it_as_a_local_sweep_does(self) -> None:
        # This sbatch runs the array's two tasks in turn.
        self.write("sbatch", """\
            #!/bin/sh
            for script; do :; done
            echo 1
            cd "${script%/*}"
            SLURM_ARRAY_TASK_ID=0 sh "$script" && SLURM_ARRAY_TASK_ID=1 sh "$script"
            """)
        (self.folder / "sbatch").chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:{self.environment['PATH']}"
        self.write("study.yaml", "scenario: cluster.yaml\nset: {batch.policy: mine.py}\nseeds: 2\n")
        sweep = ("sweep", "study.yaml", "--allow-code", "--out")
        self.paddock(*sweep, "local")
        self.paddock(*sweep, "array", "--slurm", "2")
        self.assertTrue((self.folder / "array/slurm").is_dir())
        self.assertEqual(self.read("array/results.csv"), self.read("local/results.csv"))

    def test_the_schema_takes_its_name_for_a_path(self) -> None:
        schema = self.paddock("schema", "scenario").stdout
        pattern = re.search(r'"pattern": ?("/\|[^"]*")', schema)
        assert pattern is not None
        self.assertRegex("mine.py", json.loads(pattern[1]))
        self.assertNotRegex("saddle", json.loads(pattern[1]))

    def test_the_examples_conform(self) -> None:
        for name in ("shares", "stealing", "quickest", "cautious"):
            self.assertEqual(self.json("conform", str(EXAMPLES / f"{name}.py"))["failed"], 0)

    def test_the_examples_gain_what_they_promise(self) -> None:
        def time_s(scenario: str, *settings: str) -> float:
            return float(self.json("run", scenario, *sets(*settings))["time_s"])

        # The slow GPUs take 20 ms for their 32 samples, and the fast ones 5.2 ms.
        uneven = ("workload.compute={fast: {per_sample: 0.16ms}, slow: {per_sample: 0.625ms}}",)
        self.assertLess(time_s("cluster.yaml", *uneven, f"sync={EXAMPLES}/stealing.py"),
                        0.7 * time_s("cluster.yaml", *uneven))
        self.assertEqual(time_s(CONTENDED, f"contention={EXAMPLES}/cautious.py"),
                         time_s(CONTENDED, "contention=offload"))

    def test_a_plan_can_be_read_from_a_file_and_checked(self) -> None:
        self.write_policy("""
            class Mine(AllreducePolicy):
                def plan(self, view):
                    print("fault:", view.host.plan_check(Plan(1)))
                    print("vertex:", view.graph.kind[0], view.graph.can_relay(0))
                    return view.host.plan_read("plan.json")
            """)
        command = ("allreduce", "mixed-16", "--policy", "mine.py")
        self.fails(2, "plan.json", *command)
        self.paddock("synth", "mixed-16", "--size", "1MB", "--out", "plan.json")
        self.assertRegex(self.paddock(*command).stderr, "fault: .*chunk 0.*\nvertex: gpu True")


if __name__ == "__main__":
    unittest.main()
